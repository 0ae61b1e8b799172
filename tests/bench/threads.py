"""A second thread

The peer is mw on one thread. Each piece of work is repeated for a while and timed as a whole, so
that stalls count. In the rows marked "busy", another process computes all the time, and all three
threads share two cores.
"""
import contextlib
import os
import subprocess
import sys
from dataclasses import replace
from typing import Iterator

from harness import Bench, mw

REPEATED = """
seed(1); {setup}
{work}
start = time(); passes = 0
while time() - start < 0.25
    {work}
    passes += 1
end
println("seconds: ", (time() - start) / passes)
"""

WORK = {
    "a chain with exp on 10⁵": ("x = rand(10^5)", "y = exp.(-x) .* x"),
    "a chain with exp on 10⁷": ("x = rand(10^7)", "y = exp.(-x) .* x"),
    "sum of 10⁶": ("x = rand(10^6)", "sum(x)"),
    "sort 10⁶": ("x = rand(10^6)", "sort(x)"),
    "product 200×200": ("A = rand(200, 200)", "A * A"),
    "product 1500×1500": ("A = rand(1500, 1500)", "A * A"),
    "product A'A 1500×1500": ("A = rand(1500, 1500)", "A' * A"),
    "solve 1500×1500": ("A = rand(1500, 1500); b = rand(1500)", "A \\ b"),
    "solve 500×500": ("A = rand(500, 500); b = rand(500)", "A \\ b"),
    "eigen 300×300": ("A = rand(300, 300); A += A'", "eigen(A)"),
    "matrix × vector 1500×1500": ("A = rand(1500, 1500); x = rand(1500)", "A * x"),
    "sparse × vector 10⁵": ("A = sprand(10^5, 10^5, 1e-4); x = rand(10^5)", "A' * (A * x)"),
    "minimax 1000×1000": ("A = rand(1000, 1000)", "minimax(A)"),
    "LP 300×600": ("p = lp(-rand(600), rand(300, 600), ones(300))", "solve(p)"),
    "logistic 10⁵×50": ("X = randn(10^5, 50); d = dataset(X, X * randn(50) + 5randn(10^5) .> 0)",
                        "classify(d)"),
    "lasso 1000×3000": ("A = randn(1000, 3000); f = least_squares(A, randn(1000)) + 40l1()",
                        "minimize(f, zeros(3000))"),
    "adaboost 10⁴×50": ("X = randn(10^4, 50); d = dataset(X, X * randn(50) + 5randn(10^4) .> 0)",
                        'classify(d, method="adaboost")'),
    "denoise 256×256": ("Y = kron(rand(4, 4), ones(64, 64)) + randn(256, 256) / 10",
                        "denoise(Y, 0.2)"),
    "multiflow, grid of 900": ("g = grid_graph(30, 30); D = [ceil.(900rand(50, 2)) rand(50)]",
                               "multiflow(g, D)"),
}


@contextlib.contextmanager
def on_two_cores(busy: bool) -> Iterator[None]:
    """Processes that start meanwhile inherit the two cores."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:2])
    rival = subprocess.Popen([sys.executable, "-c", "while True: pass" if busy else ""])
    try:
        yield
    finally:
        rival.kill()
        rival.wait()
        os.sched_setaffinity(0, cores)


def run(bench: Bench) -> None:
    if len(os.sched_getaffinity(0)) < 2:
        bench.skip("threads", "there is one core")
        return
    for busy in False, True:
        for name, (setup, work) in WORK.items():
            title = name + (", busy" if busy else "")
            if not bench.wants(title):
                continue
            program = mw(REPEATED.format(setup=setup, work=work))
            with on_two_cores(busy):
                one, two = (bench.measure(program, threads, repeat=2) for threads in (1, 2))
            bench.report(title, two, replace(one, label="one thread"), target=0.9, threads=2)
