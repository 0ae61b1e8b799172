"""Zeros and trajectories of stiff operators

The drift is a tridiagonal matrix of convection and diffusion. SciPy is given the whole linear
system, or solves one for each guess at the active bounds. Its integrators get the exact Jacobian
and a relative tolerance of 1e-10.
"""
from harness import Bench, mw, python

OURS = """
seed(1); n = {n}
drift(d) = spdiagm(fill(2 + d, n)) - spdiagm(ones(n - 1), 1) - spdiagm(fill(1 + d, n - 1), -1)
{setup}
save(issparse(M) ? "M.mtx" : "M.npy", M); save("b.npy", b)
for k in 1:3
    began = time()
    r = {call}
    println("seconds: ", time() - began)
    k == 1 && println("answer: ", norm(r.x))
end
"""

THEIRS = """
import time, numpy as np, scipy.io, scipy.sparse as sp, scipy.sparse.linalg
from scipy.integrate import solve_ivp
from scipy.special import expit
M = scipy.io.mmread("M.mtx").tocsc() if {sparse} else np.load("M.npy"); b = np.load("b.npy")
solve = sp.linalg.spsolve if {sparse} else np.linalg.solve
def active_set():
    free = b < 0
    while True:
        x = np.zeros(len(b)); at = np.flatnonzero(free)
        x[at] = solve(M[at][:, at], -b[at])
        guess = np.where(free, x > 0, M @ x + b < 0)
        if (guess == free).all():
            return x
        free = guess
def follow(f, jac, x0, T, method):
    return solve_ivp(f, (0, T), x0, method, np.linspace(0, T, 1001), jac=jac, rtol=1e-10,
                     atol=1e-11).y[:, -1]
def curvature(t, x):
    p = expit(M @ x)
    return -(M.T * (p * (1 - p))) @ M
for k in range(2):
    began = time.perf_counter()
    x = {call}
    print("seconds:", time.perf_counter() - began)
print("answer:", np.linalg.norm(x))
"""

ZERO = "findzero({}, operator(M, b), zeros(n), eps=1e-9)"
ROWS = [
    ("findzero, drift", 100_000, "M = drift(0.1); b = -ones(n)", ZERO.format("nothing"),
     "solve(M, -b)"),
    ("findzero, dense rotation", 2000, "B = randn(n, n); M = B - B' + eye(n) / 100; b = randn(n)",
     ZERO.format("nothing"), "solve(M, -b)"),
    ("findzero, drift on an obstacle", 10_000, "M = drift(0.01); b = sin.(10 * (1:n) / n) / n",
     ZERO.format("nonneg()"), "active_set()"),
    ("findzero, dense complementarity", 1000,
     "B = randn(n, n); D = 10 .^ 2rand(n); b = D .* randn(n)\n"
     "M = D .* (B' * B / n + (B - B') / sqrt(n)) .* D'", ZERO.format("nonneg()"), "active_set()"),
    ("trajectory, heat", 1000, "M = n^2 * drift(0); b = ones(n)",
     "trajectory(nothing, operator(M), b, 0.1)",
     "follow(lambda t, x: -(M @ x), -M, b, 0.1, 'BDF')"),
    ("trajectory, logistic", 20_000,
     "X = randn(n, 20); y = sign(X * randn(20) + 3randn(n)); M = X .* y; b = zeros(20)",
     "trajectory(nothing, logistic(dataset(X, y)), b, 10)",
     "follow(lambda t, x: M.T @ expit(-(M @ x)), curvature, b, 10, 'LSODA')"),
]


def run(bench: Bench) -> None:
    for title, n, setup, ours, theirs in ROWS:
        title = f"{title}, n = {n}"
        if not bench.wants(title):
            continue
        with bench.guard(title):
            mine = bench.measure(mw(OURS.format(n=n, setup=setup, call=ours)))
            program = THEIRS.format(sparse="drift" in setup, call=theirs)
            peer = bench.measure(python(program, "SciPy"))
            bench.report(title, mine, peer, target=2 if peer.seconds > 0.05 else 0.67,
                         tolerance=1e-4)
