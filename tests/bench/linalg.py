"""Large linear algebra.

Products, solves, sorting, reductions and random numbers, beside NumPy and SciPy. The last rows set
the dense kernels beside the machine itself, as NumPy finds it in the same run: the time to read or
to copy as many bytes as the kernel moves, or to do as many operations in a large product by BLAS.
"""
import re
from dataclasses import replace

from harness import Bench, mw, python

OURS = """
noise(n, k) = mod.(sin.((1:n) .+ k) .* 1e4, 1) .- 0.5
square(n, k) = reshape(noise(n * n, k), n, n)
function scattered(n, k)
    I = floor.((noise(10n, k) .+ 0.5) .* n) .+ 1
    sparse(I, div.(0:10n-1, 10) .+ 1, noise(10n, k + 0.5), n, n)
end
function grid(n, drift)
    D = 2 * spdiagm(ones(n)) - (1 + drift) * spdiagm(ones(n - 1), 1) - spdiagm(ones(n - 1), -1)
    kron(D, spdiagm(ones(n))) + kron(spdiagm(ones(n)), D)
end
chain(n) = 3 * spdiagm(ones(n)) - 1.5 * spdiagm(ones(n - 1), 1) - spdiagm(ones(n - 1), -1)
{setup}
for pass in 1:{passes}
    result = nothing
    start = time()
    result = {work}
    println("seconds: ", time() - start)
end
println("answer: ", {answer})
"""

THEIRS = """
import time
import numpy as np
import scipy.linalg
import scipy.sparse as sp
import scipy.sparse.linalg
import scipy.special
rng = np.random.default_rng(1)
def noise(n, k): return np.mod(np.sin(np.arange(1.0, n + 1) + k) * 1e4, 1) - 0.5
def square(n, k): return noise(n * n, k).reshape(n, n).T
def scattered(n, k):
    rows = np.floor((noise(10 * n, k) + 0.5) * n).astype(np.int32)
    cols = np.arange(10 * n, dtype=np.int32) // 10
    return sp.csc_array((noise(10 * n, k + 0.5), (rows, cols)), shape=(n, n))
def grid(n, drift):
    D = sp.diags([2.0, -1.0 - drift, -1.0], [0, 1, -1], shape=(n, n))
    return (sp.kron(D, sp.eye(n)) + sp.kron(sp.eye(n), D)).tocsc()
def chain(n): return sp.diags([-1.0, 3.0, -1.5], [-1, 0, 1], shape=(n, n))
{setup}
for _ in range({passes}):
    result = None
    start = time.perf_counter()
    result = {work}
    print("seconds:", time.perf_counter() - start)
print("answer:", {answer})
"""

# The setup reads the same in both languages.
MATRICES = "A = square(2000, 0); B = square(2000, 0.5); b = noise(2000, 0.25)"
SMALLER = "A = square(800, 0); b = noise(800, 0.25)"
VECTOR = "x = noise(10_000_000, 0)"
SPARSE = "S = scattered(100_000, 0); T = scattered(100_000, 0.25); x = noise(100_000, 0.1)"
PANEL = "reshape(noise(3_200_000, 0), :, 32)", "noise(3_200_000, 0).reshape(32, -1).T.copy()"

# A title, the setup, and the work in mw and in Python.
ROWS = [
    ("product 2000×2000", MATRICES, "A * B", "A @ B"),
    ("product A'A 2000×2000", MATRICES, "A' * A", "A.T @ A"),
    ("product with a vector 2000×2000", MATRICES, "A * b", "A @ b"),
    ("product A'b 2000×2000", MATRICES, "A' * b", "A.T @ b"),
    ("solve 2000×2000", MATRICES, "A \\ b", "np.linalg.solve(A, b)"),
    ("solve for the inverse 800×800", SMALLER, "inv(A)", "np.linalg.inv(A)"),
    ("solve least squares 2000×500", MATRICES, "A[:, 1:500] \\ b",
     "np.linalg.lstsq(A[:, :500], b, rcond=None)[0]"),
    ("eigenvalues and vectors 800×800", SMALLER, "eigen(A + A').values",
     "np.linalg.eigh(A + A.T)[0]"),
    ("singular values and vectors 800×800", SMALLER, "svd(A).S", "np.linalg.svd(A)[1]"),
    ("transpose 2000×2000", MATRICES, "transpose(A)", "A.T.copy(order='F')"),
    ("sort 10⁷", VECTOR, "sort(x)", "np.sort(x)"),
    ("sort the columns 2000×2000", MATRICES, "sort(A, dims=1)", "np.sort(A, axis=0)"),
    ("sortperm 10⁷", VECTOR, "sortperm(x)", "np.argsort(x) + 1"),
    ("median 10⁷", VECTOR, "median(x)", "np.median(x)"),
    ("sum 10⁷", VECTOR, "sum(x)", "x.sum()"),
    ("sum of each row 2000×2000", MATRICES, "sum(A, dims=2)", "A.sum(axis=1)"),
    ("maximum of each row 2000×2000", MATRICES, "maximum(A, dims=2)", "A.max(axis=1)"),
    ("std of each row 2000×2000", MATRICES, "std(A, dims=2)", "A.std(axis=1, ddof=1)"),
    ("argmax 10⁷", VECTOR, "argmax(x)", "x.argmax() + 1"),
    ("var 10⁷", VECTOR, "var(x)", "x.var(ddof=1)"),
    ("cumsum 10⁷", VECTOR, "cumsum(x)", "x.cumsum()"),
    ("softmax 10⁷", VECTOR, "softmax(x)", "scipy.special.softmax(x)"),
    ("sparse × vector, 10⁶ entries", SPARSE, "S * x", "S @ x"),
    ("sparse' × vector, 10⁶ entries", SPARSE, "S' * x", "S.T @ x"),
    ("sparse × sparse, 10⁶ entries", SPARSE, "S * T", "S @ T"),
    ("sparse + sparse, 10⁶ entries", SPARSE, "S + T", "S + T"),
    ("sparse transpose, 10⁶ entries", SPARSE, "transpose(S)", "S.T.tocsc()"),
    ("sparse banded product 250,000", "S = grid(500, 0.1)", "S * S", "S @ S"),
    ("sparse solve, symmetric 90,000", "S = grid(300, 0); b = noise(90_000, 0)", "S \\ b",
     "sp.linalg.spsolve(S, b)"),
    ("sparse solve, general 90,000", "S = grid(300, -0.1); b = noise(90_000, 0)", "S \\ b",
     "sp.linalg.spsolve(S, b)"),
    ("sparse solve, tridiagonal 10⁶", "S = chain(1_000_000); b = noise(1_000_000, 0)", "S \\ b",
     "scipy.linalg.solve_banded((1, 1), S.data[::-1], b)"),
    ("A' * A * x, 2000×2000", MATRICES, "A' * A * b", "A.T @ (A @ b)"),
]

# These differ from run to run, so only their mean square is compared, loosely.
RANDOM_ROWS = [
    ("rand 10⁷", "rand(10^7)", "rng.random(10**7)"),
    ("randn 10⁷", "randn(10^7)", "rng.standard_normal(10**7)"),
    ("randperm 10⁷", "randperm(10^7)", "rng.permutation(10**7)"),
    ("sample 10⁶ of 1000", "sample(1:1000, 10^6)",
     "rng.choice(1000, 10**6, p=np.arange(1, 1001) / 500500) + 1"),
]

# The seconds for one double that is read, for one that a copy reads or writes, and for one flop.
MACHINE = """
import time
import numpy as np
x, y = np.ones((2, 25_000_000))
A, B = np.ones((2, 2000, 2000))
def best(work):
    times = []
    for _ in range(5):
        start = time.perf_counter(); work(); times.append(time.perf_counter() - start)
    return min(times)
print("reading:", min(best(lambda: x @ y) / 2, best(x.max)) / x.size)
print("copying:", best(lambda: np.copyto(y, x)) / 2 / x.size)
print("BLAS:", best(lambda: A @ B) / 2 / 2000**3)
"""

LARGE = "x = rand(25_000_000); y = rand(25_000_000); A = reshape(x, 5000, :); b = rand(5000)"
FACTORS = "A = rand(2000, 2000); B = rand(2000, 2000); T = rand(20_000, 400)"

# The setup, the work, the rate that bounds it, and the doubles or flops that it takes.
KERNELS = [
    (LARGE, "sum(x)", "reading", 25e6), (LARGE, "maximum(x)", "reading", 25e6),
    (LARGE, "norm(x)", "reading", 25e6), (LARGE, "dot(x, y)", "reading", 50e6),
    (LARGE, "sum(A, dims=1)", "reading", 25e6), (LARGE, "sum(A, dims=2)", "reading", 25e6),
    (LARGE, "A * b", "reading", 25e6), (LARGE, "A' * b", "reading", 25e6),
    (LARGE, "2x", "copying", 50e6), (LARGE, "x + y", "copying", 75e6),
    (LARGE, "2 .* x .+ y .* y", "copying", 75e6), (LARGE, "transpose(A)", "copying", 50e6),
    (FACTORS, "A * B", "BLAS", 2 * 2000**3), (FACTORS, "A' * B", "BLAS", 2 * 2000**3),
    (FACTORS, "T' * T", "BLAS", 20_000 * 400**2),
]

REPEATED = """
{setup}
for pass in 1:5
    result = nothing
    start = time()
    result = {work}
    println("seconds: ", time() - start)
end
"""


def compare_with_machine(bench: Bench) -> None:
    rows = [row for row in KERNELS if bench.wants(f"kernel {row[1]}")]
    if not rows:
        return
    machine = bench.measure(python(MACHINE))
    rates = dict(re.findall(r"^(\w+): (\S+)", machine.output, re.M))
    for setup, work, rate, amount in rows:
        bound = replace(machine, label=rate, seconds=float(rates[rate]) * amount, peak_bytes=0)
        ours = bench.measure(mw(REPEATED.format(setup=setup, work=work)))
        bench.report(f"kernel {work}", ours, bound, target=0.8)


def compare(bench: Bench, title: str, setups: tuple[str, str], ours: str, theirs: str,
            tolerance: float = 1e-6) -> None:
    passes = 3 if "solve" in title or "and vectors" in title else 5
    ours = OURS.format(setup=setups[0], work=ours, passes=passes, answer="norm(result)")
    theirs = THEIRS.format(setup=setups[1], work=theirs, passes=passes, answer=(
        "np.linalg.norm(1.0 * np.ravel(result.data if sp.issparse(result) else result))"))
    bench.compare(title, mw(ours), python(theirs, "SciPy" if "sparse" in title else "NumPy"),
                  target=0.9, tolerance=tolerance)


def run(bench: Bench) -> None:
    for title, setup, ours, theirs in ROWS:
        compare(bench, title, (setup, setup), ours, theirs)
    compare(bench, "sparse × 32 columns, 10⁶ entries",
            (f"{SPARSE}; X = {PANEL[0]}", f"{SPARSE}; X = {PANEL[1]}"), "S * X", "S @ X")
    for title, ours, theirs in RANDOM_ROWS:
        compare(bench, title, ("", ""), ours, theirs, tolerance=1e-2)
    compare_with_machine(bench)
