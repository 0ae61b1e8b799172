"""Logistic regression and the SVM, fit against fit

Both sides have the data in memory. mw proves a gap of 1e-6 for logistic and 1e-3 for svm. The peer
is the fastest of scikit-learn's solvers, LIBLINEAR's among them, at the loosest tolerance that
comes as near to its optimum; finding that tolerance is not timed. LIBLINEAR penalises the
intercept, so it is held to the optimum of its own problem. The target is 2× where the peer takes
over 50 ms.
"""
import re
from dataclasses import dataclass

from harness import Bench, Timing, mw, python


@dataclass(frozen=True)
class Family:
    features: str  # The mw that makes X.
    C: float = 1
    labels: str = "sign.(z + randn(n) / 2)"  # From the scores z of a random plane, with std 1.
    solvers: str = "lbfgs newton-cholesky newton-cg"  # Those that may be the best for logistic.


WIDE = "dual lbfgs newton-cg primal"
FAMILIES = {
    "dense 150×4": Family("randn(150, 4)", solvers="primal lbfgs newton-cholesky"),
    "dense 10⁴×100": Family("randn(10^4, 100)"),
    "dense 10⁵×100": Family("randn(10^5, 100)"),
    "correlated 5·10⁴×100": Family("randn(50_000, 100) * (eye(100) + randn(100, 100) / 10)"),
    "tall 10⁶×8": Family("rand(10^6, 8)"),
    "square 5000×1000": Family("randn(5000, 1000) / 10", solvers=WIDE),
    "rectified 3000×1500": Family(
        "max.(randn(3000, 40) * randn(40, 1500) / 6 + randn(3000, 1500) / 5, 0)",
        solvers="lbfgs newton-cg primal"),
    "smooth 500×2000": Family("cumsum(randn(500, 2000), dims=2) / 10", solvers=WIDE),
    "wide 500×10⁴": Family("randn(500, 10^4)", solvers=WIDE),
    "badly scaled 5·10⁴×50": Family("(randn(50_000, 50) .+ 3) .* 10 .^ (6rand(1, 50) .- 3)",
                                    solvers="newton-cholesky primal"),
    "nearly separable, C = 100": Family("randn(50_000, 50)", 100, "sign.(z + randn(n) / 100)"),
    "C = 0.0001": Family("randn(10^5, 50)", 1e-4, solvers="lbfgs newton-cholesky dual"),
    "20 classes 2·10⁴×50": Family(
        "randn(20_000, 50)",
        labels="map(argmax, eachrow(X * randn(50, 20) + 3randn(n, 20)))"),
    "one-hot 10⁵×2000": Family("one_hot(10^5, 20, 100)", solvers=WIDE),
    "text 5000×10⁵": Family("text(5000, 10^5, 60)", solvers=WIDE),
    "text 5·10⁴×10⁵": Family("text(50_000, 10^5, 60)", solvers=WIDE),
    "text, 20 classes": Family("text(8000, 50_000, 80)", 10, solvers=WIDE,
                               labels="map(argmax, eachrow(X * randn(50_000, 20)))"),
    "sparse, 20 classes": Family("sprandn(10_000, 20_000, 0.003)", labels="ceil.(20rand(n))",
                                 solvers=WIDE),
    "sparse 2·10⁴×2·10⁴": Family("sprandn(20_000, 20_000, 0.001)", solvers=WIDE),
    "text, C = 100": Family("text(20_000, 10^5, 60)", 100, solvers=WIDE),
    "text, 2% positive": Family("text(50_000, 10^5, 60)", labels="sign.(z + randn(n) / 2 .- 2.3)",
                                solvers=WIDE),
}

MAKE = """
seed(1)
rows_of(n, k) = mod.(0:n * k - 1, n) .+ 1
one_hot(n, k, m) = sparse(rows_of(n, k), m * div.(0:n * k - 1, n) + ceil.(m * rand(n * k) .^ 2), 1)
text(n, d, k) = sparse(rows_of(n, k), floor.(d .^ rand(n * k)), rand(n * k) / sqrt(k / 3), n, d)
X = {family.features}
n = size(X, 1)
z = X * randn(size(X, 2))
z = (z .- mean(z)) / std(z)
save(issparse(X) ? "X.mtx" : "X.npy", X)
save("y.npy", {family.labels})
println("answer: ", issparse(X) ? "X.mtx" : "X.npy")
"""

OURS = """
X = load(ARGS[1]); y = load("y.npy")
d = dataset(X, y)
fit(d, eps, bias) = classify(d, method=ARGS[2], C=parse(ARGS[3]), eps=eps, bias=bias)
eps = parse(ARGS[4])
if length(ARGS) > 4
    one = ones(length(y))
    padded = dataset(hcat(X, issparse(X) ? sparse(one) : one), y)
    println("answer: ", fit(d, eps / 100, true).value, " ", fit(padded, eps / 100, false).value)
else
    for _ in 1:3
        began = time()
        assert(fit(d, eps, true).status == "solved")
        println("seconds: ", time() - began)
    end
end
"""

# Each try is a process of its own, which a timer ends once it cannot be the fastest.
THEIRS = """
import multiprocessing, signal, sys, time, warnings
import numpy as np, scipy.io
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC
warnings.simplefilter("ignore")
path, C = sys.argv[1], float(sys.argv[2])
X = scipy.io.mmread(path).tocsr() if path == "X.mtx" else np.ascontiguousarray(np.load(path))
y = np.load("y.npy")
classes = np.unique(y)

def fit(solver, tol, X, y):
    options = dict(C=C, tol=tol, max_iter=10**6, random_state=1)
    if solver == "hinge":
        model = LinearSVC(loss="hinge", **options)
    elif solver in ("primal", "dual"):
        model = LogisticRegression(solver="liblinear", dual=solver == "dual", **options)
    else:
        model = LogisticRegression(solver=solver, **options)
    if len(classes) == 2:
        return [(model.fit(X, y), classes[1])]
    return zip(OneVsRestClassifier(model).fit(X, y).estimators_, classes)

def attempt(solver, tol, pipe):
    signal.setitimer(signal.ITIMER_REAL, best + 0.02)
    times = []
    while sum(times) < 0.03:
        began = time.perf_counter()
        fits = fit(solver, tol, X, y)
        times.append(time.perf_counter() - began)
        signal.setitimer(signal.ITIMER_REAL, 0)
    value, penalised = 0, solver in ("hinge", "primal", "dual")
    for model, positive in fits:
        w, b = model.coef_[0], model.intercept_[0]
        z = np.where(y == positive, 1, -1) * (X @ w + b)
        losses = np.maximum(0, 1 - z) if solver == "hinge" else np.logaddexp(0, -z)
        value += (w @ w + penalised * b * b) / 2 + C * losses.sum()
    pipe.put((min(times), value <= (penalised_goal if penalised else free_goal)))

context = multiprocessing.get_context("fork")
for job in sys.argv[3:]:
    free_goal, penalised_goal, best = map(float, job.split()[:3])
    winner = "none"
    for solver in job.split()[3:]:
        fit(solver, 1, np.eye(len(classes)), classes)
        first = 1 if solver in ("hinge", "dual") else 1e-3
        for tol in first / 10**(np.arange(16) / 2):
            pipe = context.SimpleQueue()
            child = context.Process(target=attempt, args=(solver, tol, pipe))
            child.start()
            child.join()
            assert child.exitcode in (0, -signal.SIGALRM)
            seconds, reached = (best, False) if pipe.empty() else pipe.get()
            if reached and seconds < best:
                best, winner = seconds, solver
            if seconds >= best or reached:
                break
    print("best:", best, winner, flush=True)
"""

LABELS = {"hinge": "LIBLINEAR", "primal": "LIBLINEAR", "dual": "LIBLINEAR dual",
          "none": "any"}
EPS = {"logistic": 1e-6, "svm": 1e-3}


def peer_job(bench: Bench, path: str, family: Family, method: str, ours: Timing) -> str:
    """The objectives to reach, the time after which to give up, and the solvers to try."""
    optima = bench.measure(mw(OURS, [path, method, family.C, EPS[method], "optima"])).answer
    goals = " ".join(f"{float(optimum) * (1 + EPS[method]):.8g}" for optimum in optima)
    patience = max(0.3, round(3 * ours.seconds + 0.05, 1))
    return f"{goals} {patience} {family.solvers if method == 'logistic' else 'hinge'}"


def compare(bench: Bench, name: str, family: Family) -> dict[str, Timing]:
    methods = [method for method in EPS if bench.wants(f"{method}, {name}")]
    if not methods:
        return {}
    path = bench.measure(mw(MAKE.format(family=family))).answer[0]
    ours = {f"{method}, {name}": bench.measure(mw(OURS, [path, method, family.C, EPS[method]]))
            for method in methods}
    jobs = [peer_job(bench, path, family, *pair) for pair in zip(methods, ours.values())]
    output = bench.measure(python(THEIRS, "scikit-learn", [path, family.C, *jobs])).output
    for title, (seconds, winner) in zip(ours, re.findall(r"^best: (.*) (.*)", output, re.M)):
        theirs = Timing(LABELS.get(winner, winner), float(seconds), 0, [], "", winner == "none")
        bench.report(title, ours[title], theirs, target=2 if theirs.seconds > 0.05 else 1)
    return ours


def run(bench: Bench) -> None:
    ours: dict[str, Timing] = {}
    for name, family in FAMILIES.items():
        ours |= compare(bench, name, family)
    for method in EPS:
        for small, large in ("dense 10⁴×100", "dense 10⁵×100"), ("text 5000×10⁵", "text 5·10⁴×10⁵"):
            pair = [ours.get(f"{method}, {name}") for name in (small, large)]
            if pair[0] and pair[1]:
                bench.scaling(f"{method}, tenfold {small}", pair[0], pair[1], allowed=20)
