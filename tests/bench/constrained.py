"""Quadratic programs and other constrained models through minimize

Each row is `auto`, from the matrices to a proven answer, so it includes the check that Q is convex.
Clarabel, an interior-point solver, stops at a relative gap of 1e-6, and stating its problem is not
timed. LIBSVM is given the kernel matrix, and checks nothing. SciPy's solvers are given the whole
linear system of a quadratic. scikit-learn's lasso is started warm, within Brent's search for its
weight, and NumPy runs Vũ and Condat's method. A peer is cut after 3 s, or after twice mw's time.
"""
import re
from dataclasses import dataclass

from forks import measure_all
from harness import Bench, Failed, Missing, mw, python

OURS = """
seed(1); n = {size}
differences(n) = incidence(path_graph(n))
{model.data}
for (name, value) in pairs(given)
    file = name * (issparse(value) ? ".mtx" : ".npy")
    save(file, value); println("saved: ", file)
end
for k in 1:3
    began = time()
    r = minimize({model.objective}, zeros(n))
    println("seconds: ", time() - began)
    k == 1 && println("answer: ", r.status, " ", r.value)
    time() - began > 0.5 && break
end
"""

THEIRS = """
import sys, time
import numpy as np, scipy.io, scipy.optimize as opt, scipy.sparse as sp
from sklearn.svm import SVC
for file in sys.argv[1:]:
    dense = file.endswith("npy")
    globals()[file[:-4]] = np.load(file) if dense else sp.csc_array(scipy.io.mmread(file))
n = {size}; I = sp.eye_array
def timed(call):
    print("starting:", time.time(), flush=True)
    began = time.perf_counter()
    result = call()
    print("seconds:", time.perf_counter() - began)
    return result
def blocks(rows):
    parts = [[None if b is None else sp.csc_array(b) for b in row] for row in rows]
    return sp.block_array(parts, format="csc")
def clarabel(P, q, G, h, equations=0, cone=0):
    import clarabel as c
    settings = c.DefaultSettings()
    settings.verbose = False; settings.max_threads = 1
    settings.tol_gap_rel = settings.tol_feas = 1e-6
    P = sp.triu(sp.csc_array(P), format="csc"); P.resize(len(q), len(q))
    cones = [c.ZeroConeT(equations), c.NonnegativeConeT(len(h) - equations - cone)]
    cones += [c.SecondOrderConeT(cone)] if cone else []
    return timed(lambda: c.DefaultSolver(P, q, G, h, cones, settings).solve()).obj_val
def highs(q, G, h):
    return timed(lambda: opt.linprog(q, G, h, bounds=(None, None), method="highs-ipm")).fun
{peer}
print("answer: solved", value)
"""


@dataclass(frozen=True)
class Model:
    """`data` is mw that sets `given`, the arrays that the peers get. Each peer sets `value`."""
    sizes: tuple[int, ...]
    data: str
    objective: str
    peers: dict[str, str]


KERNEL = """X = randn(n, 5); s = vec(sum(X .^ 2, dims=2)); y = sign(s - 4.5 + randn(n))
D = (s .+ s' .- 2X * X') / 5; K = exp.(-{}); K = (K + K') / 2
Q = K .* (y * y'); given = (K=K, y=y)"""
GAUSSIAN, LAPLACIAN = KERNEL.format("D"), KERNEL.format("sqrt.(abs.(D))")
MACHINE = "box(0, 10) + hyperplane(y, 0)"
LIBSVM = {"LIBSVM": """K = np.ascontiguousarray(K)
s = timed(lambda: SVC(C=10, kernel="precomputed").fit(K, y))
a, S = s.dual_coef_[0], s.support_
value = a @ K[np.ix_(S, S)] @ a / 2 - abs(a).sum()
"""}
L1_MACHINE = """m = len(y)
G = blocks([[-y[:, None] * X, None, -I(m)], [None, None, -I(m)],
            [I(n), -I(n), None], [-I(n), -I(n), None]])
q, h = np.r_[np.zeros(n), np.full(n, 10), np.ones(m)], np.r_[-np.ones(m), np.zeros(m + 2 * n)]
"""
CHEBYSHEV = """one = np.ones((len(b), 1))
q, G, h = np.r_[np.zeros(n), 1], blocks([[A, -one], [-A, -one]]), np.r_[b, -b]
"""
DEVIATIONS = """m = len(b)
q, h = np.r_[np.zeros(n), np.ones(m)], np.r_[b, -b]
G = blocks([[A, -I(m)], [-A, -I(m)]])
"""
TRACKING = """G = blocks([[np.ones((1, n))], [-I(n)], [I(n)]])
h = np.r_[1, np.zeros(n), np.full(n, 10 / n)]
value = clarabel(A.T @ A, -(A.T @ b), G, h, 1) + b @ b / 2
"""
ENTROPY = """def dual(y):
    p = np.exp(y @ E - 1)
    return p.sum() - y @ b, E @ p - b
start = np.r_[1 - np.log(n), np.zeros(len(b) - 1)]
value = -timed(lambda: opt.minimize(dual, start, jac=True, method="L-BFGS-B")).fun
"""
GRID = "g = grid_graph(round(sqrt(n))); L = laplacian(g); y = randn(n); I = spdiagm(ones(n))\n"
# The least value of x'Hx/2 − b'x + rest.
SYSTEM = {
    "SuperLU": """import scipy.sparse.linalg
x = timed(lambda: sp.linalg.splu(H, "MMD_AT_PLUS_A").solve(b))
value = rest[0] - b @ x / 2
""",
    "SciPy cg": """import scipy.sparse.linalg
H = H.tocsr(); x = timed(lambda: sp.linalg.cg(H, b, rtol=1e-5)[0])
value = rest[0] + x @ (H @ x / 2 - b)
"""}
OBSTACLE = "value = clarabel(Q, c, blocks([[I(n)], [-I(n)]]), np.ones(2 * n))"
SIGNAL = """A = {}; e = randn(size(A, 1)) / 10; b = A * (randn(n) .* (rand(n) .< 60 / n)) + e
σ = norm(e); λ = norm(A' * b, Inf) / norm(b) / 4; given = (A=A, b=b, level=[σ, λ])"""
# The weight of a lasso at which `misfit` is 0, by Brent's method.
LASSOS = """from sklearn.linear_model import Lasso
model = Lasso(fit_intercept=False, warm_start=True, tol=1e-7, copy_X=False)
if sp.issparse(A):
    A.indices, A.indptr = A.indices.astype(np.int32), A.indptr.astype(np.int32)
def misfit(t):
    x = model.set_params(alpha=np.exp(t) / len(b)).fit(A, b, check_input=False).coef_
    rho = np.linalg.norm(A @ x - b)
    return {}
def search():
    top = np.log(abs(b @ A).max())
    while misfit(top - 1) > 0:
        top -= 1
    opt.brentq(misfit, top - 1, top, xtol=1e-6)
    return model.coef_
x = timed(search); value = {}
"""
DENOISING = {"scikit-learn": LASSOS.format("np.log(rho / level[0])", "abs(x).sum()")}
SQUARE_ROOT = {"scikit-learn": LASSOS.format("t - np.log(level[1] * rho)",
                                             "level[1] * abs(x).sum() + np.linalg.norm(A @ x - b)")}
RISK = """G = blocks([[np.ones((1, n))], [-I(n)], [np.zeros((1, n))], [R]])
value = clarabel([[0.0]], -mu, G, np.r_[1, np.zeros(n), 0.3, np.zeros(len(R))], 1, len(R) + 1)
"""
FITTED = """A = {}; b = A * (randn(n) .* (rand(n) .< 60 / n)) + randn(size(A, 1)) / 10
λ = norm(A' * b, Inf) / 50; D = {}; given = (A=A, b=b, D=D, level=[λ])"""
# Vũ and Condat's method on least squares, μ‖x‖₁ and a term of Dx, whose dual step is `back`.
SPLITTING = """import scipy.sparse.linalg
lam, mu = level[0], level[-1]
def solve():
    top = [sp.linalg.svds(M, 1, tol=0.01, return_singular_vectors=False)[0] ** 2 for M in (A, D)]
    x, y, t = np.zeros(n), np.zeros(D.shape[0]), 0.95 / top[0]
    while True:
        v = x - t * ((A @ x - b) @ A + y @ D)
        x, last = v - np.clip(v, -t * mu, t * mu), x
        y = y + top[0] / top[1] / 2 * (D @ (2 * x - last))
        y = {back}
        if np.linalg.norm(x - last) < {still} * np.linalg.norm(x):
            return x
x = timed(solve)
value = np.sum((A @ x - b) ** 2) / 2 + mu * abs(x).sum() + lam * {rest}
"""
VARIATION = {"back": "np.clip(y, -lam, lam)", "rest": "abs(D @ x).sum()"}
FUSED = {"NumPy": SPLITTING.format(**VARIATION, still=1e-7)}
BALANCED = {"NumPy": SPLITTING.format(back="y", rest="0", still=1e-7)}
# A blurred picture needs the finer stop to come within the tolerance of the answers.
RESTORED = {"NumPy": SPLITTING.format(**VARIATION, still=5e-8)}
PICTURE = """k = round(sqrt(n)); g = grid_graph(k); t = (1:k) / k
x = vec(((t .- 0.4) .^ 2 .+ (t' .- 0.5) .^ 2 .< 0.1) .+ sin.(9t) .* t' / 2)
B = spdiagm(fill(0.5, k)) + spdiagm(fill(0.25, k - 1), 1) + spdiagm(fill(0.25, k - 1), -1)
A = {}; b = A * x + randn(size(A, 1)) / 20; given = (A=A, b=b, D=incidence(g), level=[0.03, 0])"""
NETWORK = """D = incidence(grid_graph(ceil(sqrt(n / 2)))); d = D' * randn(n); given = (D=D, d=d)"""
CURRENT = {"SuperLU": """import scipy.sparse.linalg
def solve():
    return sp.linalg.splu((D.T @ D).tocsc()[1:, 1:], "MMD_AT_PLUS_A").solve(d[1:])
value = d[1:] @ timed(solve) / 2
"""}
LINEAR = {"HiGHS": "value = highs(q, G, h)", "Clarabel": "value = clarabel([[0.0]], q, G, h)"}

MODELS = {
    "kernel SVM": Model((800, 4000), GAUSSIAN, f"quadratic(Q, -ones(n)) + {MACHINE}", LIBSVM),
    "kernel SVM, Q checked before": Model(
        (4000,), GAUSSIAN + "; f = quadratic(Q, -ones(n))", f"f + {MACHINE}", LIBSVM),
    "kernel SVM, Laplace's kernel": Model(
        (4000,), LAPLACIAN, f"quadratic(Q, -ones(n)) + {MACHINE}", LIBSVM),
    "portfolio with caps": Model(
        (500, 1600),
        "F = randn(n, 20); Q = F * F' / 20 + diagm(0.01 + rand(n) / 10); μ = rand(n) / 10\n"
        "given = (Q=Q, mu=μ)",
        "quadratic(Q, -μ) + box(0, 0.01) + hyperplane(ones(n), 1)",
        {"Clarabel": "value = clarabel(Q, -mu, blocks([[np.ones((1, n))], [-I(n)], [I(n)]]),\n"
                     "                 np.r_[1, np.zeros(n), np.full(n, 0.01)], 1)"}),
    "trend filter": Model(
        (10_000, 100_000),
        "y = cumsum(cumsum(randn(n) .* (rand(n) .< 0.01))); y = y - denoise(y, 1e4).x + randn(n)\n"
        "D = differences(n - 1) * differences(n); given = (D=D, y=y)",
        "sqdist(y) + 100 * compose(l1(), D)",
        {"Clarabel": "value = -clarabel(D @ D.T, -(D @ y), blocks([[I(n - 2)], [-I(n - 2)]]),\n"
                     "                  np.full(2 * n - 4, 100.0))"}),
    "isotonic regression": Model(
        (100_000,), "y = sqrt(1:n) + 10randn(n); D = differences(n) * sign(differences(n)[1, 2])\n"
                    "given = (y=y,)",
        "sqdist(y) + compose(nonneg(), D)",
        {"SciPy": "value = ((timed(lambda: opt.isotonic_regression(y)).x - y) ** 2).sum() / 2"}),
    "control of a chain": Model(
        (3000, 30_000),
        "F = sparse([1 0.1 0 0 0 0; -0.2 1 0.1 0 0.1 0; 0 0 1 0.1 0 0; 0.1 0 -0.2 1 0 0.1])\n"
        "T = n ÷ 6; b = 0.02randn(4T); limit = repeat([50, 50, 50, 50, 0.1, 0.1], T)\n"
        "A = kron(spdiagm(ones(T)), sparse(eye(6)[1:4, :])) - kron(spdiagm(ones(T - 1), -1), F)\n"
        "given = (A=A, b=b, limit=limit)",
        "sqnorm() + affine(A, b) + box(-limit, limit)",
        {"Clarabel": "value = clarabel(I(n), np.zeros(n), blocks([[A], [I(n)], [-I(n)]]),\n"
                     "                 np.r_[b, limit, limit], len(b))"}),
    "ℓ₁ SVM": Model(
        (50, 160), "X = randn(15n, n); y = sign(X * randn(n) + 3randn(15n)); d = dataset(X, y)\n"
                   "given = (X=X, y=y)",
        "hinge(d) + 10 * l1()", {name: L1_MACHINE + call for name, call in LINEAR.items()}),
    "Chebyshev fit": Model(
        (20, 60), "A = randn(100n, n); b = A * randn(n) + rand(100n); given = (A=A, b=b)",
        "compose(linf(), A, b)", {name: CHEBYSHEV + call for name, call in LINEAR.items()}),
    "sparse median regression": Model(
        (200, 600), "A = sprandn(10n, n, 5 / n); b = A * randn(n) + randn(10n) .^ 3\n"
                    "given = (A=A, b=b)",
        "compose(l1(), A, b)", {name: DEVIATIONS + call for name, call in LINEAR.items()}),
    "tracking with caps": Model(
        (300, 1000), "A = randn(2n, n) .+ randn(2n); b = A * softmax(2randn(n)) + randn(2n) / 10\n"
                     "given = (A=A, b=b)",
        "least_squares(A, b) + simplex() + box(0, 10 / n)", {"Clarabel": TRACKING}),
    "greatest entropy": Model(
        (10_000, 100_000), "E = [ones(1, n); randn(8, n)]; b = [1; fill(0.2, 8)]\n"
                           "given = (E=E, b=b)",
        "negentropy() + affine(E, b)", {"L-BFGS-B, dual": ENTROPY}),
    "projection on a polyhedron": Model(
        (60, 200), "A = randn(15n, n); b = rand(15n); y = 5randn(n); given = (A=A, b=b, y=y)",
        "sqdist(y) + compose(nonneg(), A, -b)",
        {"Clarabel": "value = clarabel(I(n), -y, blocks([[-A]]), b) + y @ y / 2"}),
    "basis pursuit denoising": Model(
        (2000, 8000), SIGNAL.format("randn(n ÷ 5, n)"), "l1() + compose(ball(σ), A, b)", DENOISING),
    "sparse pursuit denoising": Model(
        (100_000,), SIGNAL.format("sprandn(n ÷ 5, n, 200 / n)"), "l1() + compose(ball(σ), A, b)",
        DENOISING),
    "square-root lasso": Model(
        (2000, 8000), SIGNAL.format("randn(n ÷ 5, n)"), "λ * l1() + compose(l2(), A, b)",
        SQUARE_ROOT),
    "a cap on risk": Model(
        (500, 2000), "R = (randn(250, n) .+ randn(250) / 4) / sqrt(250); μ = rand(n)\n"
                     "given = (R=R, mu=μ)",
        "linear(-μ) + simplex() + compose(ball(0.3), R)", {"Clarabel": RISK}),
    "lasso fused on a graph": Model(
        (2000, 8000), FITTED.format("randn(n ÷ 5, n)", "incidence(random_graph(n, 3 / n))"),
        "least_squares(A, b) + λ * l1() + λ * compose(l1(), D)", FUSED),
    "lasso with ten equations": Model(
        (2000, 8000), FITTED.format("randn(n ÷ 5, n)", "randn(10, n)"),
        "least_squares(A, b) + λ * l1() + affine(D, zeros(10))", BALANCED),
    "a blurred picture": Model(
        (10_000, 90_000), PICTURE.format("kron(B, B)"),
        "least_squares(A, b) + 0.03tv(g)", RESTORED),
    "a picture with gaps": Model(
        (10_000, 90_000), PICTURE.format("spdiagm(ones(n))[findall(rand(n) .< 0.3), :]"),
        "least_squares(A, b) + 0.03tv(g)", FUSED),
    "an electrical flow": Model(
        (19_800, 179_400), NETWORK, "sqnorm() + affine(D', d)", CURRENT),
    "Poisson's equation": Model(
        (40_000, 409_600), GRID + "Q = L + 1e-6 * I; given = (H=Q, b=y, rest=[0])",
        "quadratic(Q, -y)", SYSTEM),
    "smoothing on a grid": Model(
        (40_000, 409_600), GRID + "given = (H=I + 1000L, b=y, rest=[y' * y / 2])",
        "sqdist(y) + 1000 * dirichlet(g)", SYSTEM),
    "a thin plate": Model(
        (10_000, 102_400), GRID + "given = (H=I + 1e6 * L * L, b=y, rest=[y' * y / 2])",
        "sqdist(y) + 1e6 * compose(sqnorm(), L)", SYSTEM),
    "an obstacle": Model(
        (10_000, 102_400), GRID + "Q = L + 1e-4 * I; c = 100sin((1:n) * 10 / n) / n\n"
                                  "given = (Q=Q, c=c)",
        "quadratic(Q, c) + box(-1, 1)", {"Clarabel": OBSTACLE}),
}
LIMIT = 3


def compare(bench: Bench, title: str, model: Model, size: int) -> None:
    ours = bench.measure(mw(OURS.format(model=model, size=size)))
    if ours.answer[0] != "solved":
        raise Failed(f"mw ended as {ours.answer[0]}")
    files = re.findall(r"^saved: (.*)", ours.output, re.M)
    limit = max(LIMIT, 2.1 * ours.seconds)
    programs = [python(THEIRS.format(size=size, peer=peer), label, files, limit)
                for label, peer in model.peers.items()]
    peers = measure_all(bench, "import scipy.optimize, sklearn.svm", programs)
    target = 2 if min(peer.seconds for peer in peers) > 0.05 else None
    bench.report(title, ours, *peers, target=target, tolerance=1e-5)


def run(bench: Bench) -> None:
    try:
        bench.measure(python("import clarabel"))
    except Failed as reason:
        raise Missing("Clarabel is not installed") from reason
    for name, model in MODELS.items():
        for size in model.sizes:
            try:
                if bench.wants(title := f"{name}, n = {size}"):
                    compare(bench, title, model, size)
            except Failed as reason:
                bench.fail(title, str(reason))
