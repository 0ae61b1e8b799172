"""Learning in games

A round of each named method, beside the same method in NumPy and SciPy. The two must agree on the
bounds that they reach; those that draw at random, only roughly. `correlated` to a tolerance is
`auto`, beside the faster of HiGHS's methods on the linear program, or beside mw's own
`regret_matching_plus`.
"""
from dataclasses import replace

from harness import CORES, Bench, Program, mw, python

OURS = """
seed(1); A = {matrix}; B = {other}
save("A.{extension}", A); save("B.{extension}", B)
m, n = size(A); T = {rounds}
for k in 1:3
    began = time()
    s = {call}
    println("seconds: ", (time() - began) / T)
    k == 1 && println("answer: ", {answer})
end
"""

THEIRS = """
import math, time, numpy as np, scipy.io
if {sparse}:
    A, B = (scipy.io.mmread(f"{{name}}.mtx").tocsc() for name in "AB")
    rows = A.tocsr(); At = rows.T.tocsr(); Bt = B.T.tocsr()
    def line(K, k, size):
        out = np.zeros(size); part = slice(K.indptr[k], K.indptr[k + 1])
        out[K.indices[part]] = K.data[part]
        return out
    row = lambda i: line(rows, i, n); column = lambda j: line(A, j, m)
else:
    A, B = (np.asfortranarray(np.load(f"{{name}}.npy")) for name in "AB")
    rows = np.ascontiguousarray(A); At = A.T; Bt = B.T
    row = lambda i: rows[i]; column = lambda j: A[:, j]
m, n = A.shape; T = {rounds}; M = (A.max() - A.min()) / 2; middle = A.max() - M
random = np.random.default_rng(1)
def softmax(scores):
    w = np.exp(scores - scores.max())
    return w / w.sum()
def match(regrets):
    w = np.maximum(regrets, 0); total = w.sum()
    return w / total if total > 0 else np.full(len(w), 1 / len(w))
def draw(p):
    return min(np.searchsorted(np.cumsum(p), random.random()), len(p) - 1)
def advise(G, p, r, tolerance):
    moves = np.maximum(G, 0); totals = moves.sum(0)
    moves = np.where(totals > 0, moves / np.maximum(totals, 1e-300), 1 / len(p))
    for k in range(50 * (tolerance < 0.1)):
        change = moves @ p - p; p = p + 0.8 * change
        if np.abs(change).sum() <= tolerance:
            break
    return moves, p / p.sum()
for k in range(2):
    began = time.perf_counter()
    p = np.full(m, 1 / m); q = np.full(n, 1 / n); x, y, X, Y = (np.zeros(k) for k in (m, n, m, n))
    {first}
    for t in range(T):
        {step}
    answer = {answer}
    print("seconds:", (time.perf_counter() - began) / T)
print("answer:", answer)
"""

BOUNDS = "(float((At @ x).min() / T), float((rows @ y).max() / T))"
MIXED = "x += p; y += q; r = rows @ q; c = At @ p\n        "
PURE = "\n        x[i] += 1; y[j] += 1; X += column(j); Y += row(i)"
STEPS = {
    "mw": """j = np.argmin(At @ p); x += p; y[j] += 1
        p = p * (1 + eta / M * (column(j) - middle)); p /= p.sum()""",
    "optimistic": MIXED + """X += r; Y += c
        p = softmax((X + r) * (0.5 / M)); q = softmax((Y + c) * (-0.5 / M))""",
    "regret_matching": MIXED + "X += r - p @ r; Y += q @ c - c; p = match(X); q = match(Y)",
    "fictitious": "i = X.argmax(); j = Y.argmin()" + PURE,
    "sampling": "rate = 5e-5 / M**2; i = draw(softmax(X * rate)); j = draw(softmax(Y * -rate))"
                + PURE,
}
MW_RATE = "eta = np.sqrt(np.log(m) / np.ceil(4 * M**2 * np.log(m) / 1e-4**2))"

# The products for the joint distribution wait, and are summed by one product of matrices.
KEEPING = "P = np.empty((T, m)); Q = np.empty((T, n))"
SELFPLAY = """P[t] = p; Q[t] = q; r = rows @ q; c = Bt @ p
        p = p * (1 + 0.1 * r); p /= p.sum(); q = q * (1 + 0.1 * c); q /= q.sum()"""
COARSE = """P[t] = (t + 1) * p; Q[t] = q; r = rows @ q; c = Bt @ p
        X = np.maximum(X + r - p @ r, 0); Y = np.maximum(Y + c - q @ c, 0)
        p = match(X); q = match(Y)"""
SWAP_START = KEEPING + """; G = np.zeros((m, m)); H = np.zeros((n, n))
    U = np.full((m, m), 1 / m); V = np.full((n, n), 1 / n)"""
SWAP = """P[t] = (t + 1) * p; Q[t] = q; r = rows @ q; c = Bt @ p
        G = np.maximum(G + (r[:, None] - r @ U) * p, 0); U, p = advise(G, p, r, 1 / (11 + t))
        H = np.maximum(H + (c[:, None] - c @ V) * q, 0); V, q = advise(H, q, c, 1 / (11 + t))"""
MEAN_PAYOFF = "float((lambda J: (A * J).sum() / J.sum())(P.T @ Q))"

WRITING = """
seed(1); g = game(rand(500, 500), rand(500, 500)); save("g.nfg", g)
for k in 1:3
    began = time()
    {work}
    println("seconds: ", time() - began)
end
println("answer: ", sum(g.A), " ", sum(g.B))
"""
THEIR_FILE = """
import time, numpy as np
def read():
    text = open("g.nfg").read()
    return np.fromstring(text[max(text.rindex("}}"), text.rindex('"')) + 1:], sep=" ")
payoffs = read()
for k in range(2):
    began = time.perf_counter()
    {work}
    print("seconds:", time.perf_counter() - began)
print("answer:", payoffs[::2].sum(), payoffs[1::2].sum())
"""

EQUILIBRIUM = """
seed(1); n = {size}; A = rand(n, n); B = {other}
save("A.npy", A); save("B.npy", B)
for k in 1:3
    began = time()
    r = correlated(game(A, B), eps={eps}, method="{method}")
    println("seconds: ", time() - began)
    k == 1 && println("answer: ", r.status)
end
"""
THEIR_EQUILIBRIUM = """
import time, numpy as np, scipy.sparse as sp
from scipy.optimize import linprog
A, B = np.load("A.npy"), np.load("B.npy"); n = len(A)
deviations = lambda P: sp.block_diag([P - own for own in P], format="csc")
turned = np.arange(n * n).reshape(n, n).T.ravel()
rows = sp.vstack([deviations(A), deviations(B.T)[:, turned]])
for method in "highs-ds", "highs-ipm":
    began = time.perf_counter()
    r = linprog(-(A + B).ravel(), rows, np.zeros(2 * n * n), np.ones((1, n * n)), [1],
                method=method)
    print("seconds:", time.perf_counter() - began)
print("answer:", "solved" if r.success else r.message)
"""


def compare(bench: Bench, title: str, matrix: str, rounds: int, ours: dict[str, str],
            theirs: dict[str, str], threads: int = 1, tolerance: float = 1e-6) -> None:
    sparse = "sparse" in matrix
    source = OURS.format(matrix=matrix, extension="mtx" if sparse else "npy", rounds=rounds, **ours)
    bench.compare(title, mw(source), python(THEIRS.format(sparse=sparse, rounds=rounds, **theirs)),
                  target=2, threads=threads, tolerance=tolerance)


def named(bench: Bench, method: str, name: str, matrix: str, rounds: int, threads: int = 1) -> None:
    ours = {"call": f'minimax(A, method="{method}", eps=1e-4, steps=T)', "other": "A[1:2, 1:2]",
            "answer": 's.lower, " ", s.upper'}
    theirs = {"first": MW_RATE, "step": STEPS[method], "answer": BOUNDS}
    compare(bench, f"a round of {method}, {name}", matrix, rounds, ours, theirs, threads,
            0.1 if method == "sampling" else 1e-4)


def general(bench: Bench, n: int, rounds: int) -> None:
    players = "learner(m, eta=0.1), learner(n, eta=0.1)"
    for title, call, first, step, tolerance in [
            ("selfplay", f"selfplay(game(A, B), {players}, steps=T)", KEEPING, SELFPLAY, 1e-4),
            ("coarse correlated", "correlated(game(A, B), coarse=true, eps=0, steps=T)", KEEPING,
             COARSE, 0.05),
            ("correlated", "correlated(game(A, B), eps=0, steps=T)", SWAP_START, SWAP, 0.05)]:
        matrix = f"rand({n}, {n})"
        compare(bench, f"a round of {title}, {n}×{n}", matrix, rounds,
                {"call": call, "other": f"{matrix} / 4 - 0.75 * A", "answer": "sum(A .* s.joint)"},
                {"first": first, "step": step, "answer": MEAN_PAYOFF}, tolerance=tolerance)


def equilibrium(bench: Bench, title: str, other: str) -> None:
    def ours(size: int, eps: float, method: str = "auto") -> Program:
        return mw(EQUILIBRIUM.format(size=size, other=other, eps=eps, method=method))

    bench.compare(f"correlated to 1e-9, {title} 30×30", ours(30, 1e-9),
                  python(THEIR_EQUILIBRIUM, "HiGHS"), target=2)
    bench.compare(f"correlated to 0.01, {title} 500×500", ours(500, 0.01),
                  replace(ours(500, 0.01, "regret_matching_plus"), label="play alone"), target=2)


def run(bench: Bench) -> None:
    places = "ceil.(10^4 * rand(10^5))"
    scattered = f"sparse({places}, {places}, randn(10^5), 10^4, 10^4)"
    for method in STEPS:
        named(bench, method, "30×30", "rand(30, 30)", 1000)
        named(bench, method, "1000×1000", "rand(1000, 1000)", 500)
        named(bench, method, "sparse 10⁴", scattered, 300)
    if CORES > 1:
        named(bench, "mw", "1000×1000", "rand(1000, 1000)", 2000, CORES)
    general(bench, 10, 2000)
    general(bench, 500, 100)
    equilibrium(bench, "unrelated", "rand(n, n)")
    equilibrium(bench, "opposed", "rand(n, n) / 2 - A")
    for title, ours, theirs in [
            ("load", 'g = load("g.nfg")', "payoffs = read()"),
            ("save", 'save("h.nfg", g)',
             'open("h.nfg", "w").write(" ".join(map(repr, payoffs.tolist())))')]:
        bench.compare(f"{title} a 500×500 .nfg", mw(WRITING.format(work=ours)),
                      python(THEIR_FILE.format(work=theirs)), target=2)
