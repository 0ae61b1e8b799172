"""Model checking

In each model a number x goes to x + 1 or to 1009 x + 7, modulo the count of states. mw is given the
graph, and its time includes translating the formula. SPIN's is that of its compiled verifier alone.
Strong fairness has no peer, since SPIN takes over two minutes to translate the formula.
"""
import shutil

from harness import Bench, Program, python
from netkit import ours, scaling

MODEL = """n = {n}; x = collect(0:n - 1)
g = graph([x mod.(x + 1, n); x mod.(1009x + 7, n)] + 1, directed=true)
labels = (a=mod.(x, 3) .== 0, b=mod.(x, 7) .< 2, c=mod.(x, 11) .> 4, ok=x .< n)
"""

PROMELA = """int x;
#define a (x % 3 == 0)
#define b (x % 7 < 2)
#define c (x % 11 > 4)
#define ok (x < {n})
active proctype walk() {{ do :: x = (x + 1) % {n} :: x = (1009 * x + 7) % {n} od }}
ltl property {{ {formula} }}
"""

SPIN = """
import subprocess, sys, time
open("model.pml", "w").write(sys.argv[1])
subprocess.run("spin -a model.pml && cc -O2 -w -DNOREDUCE -DNOFAIR -o pan pan.c",
               shell=True, check=True)
began = time.perf_counter()
report = subprocess.run(["./pan", "-a", *sys.argv[2:]], capture_output=True, text=True).stdout
print("seconds:", time.perf_counter() - began)
assert "depth too small" not in report, report
print("answer:", "errors: 0" in report)
"""

RESPONSE = "([] <> a && [] (a -> <> b)) -> [] <> b"
FAIRNESS = "([] <> a && [] <> b && [] (b -> <> c)) -> [] <> c"
STRONG = "(([] <> a -> [] <> b) && ([] <> b -> [] <> c)) -> ([] <> a -> [] <> c)"


def check(n: int, formula: str) -> Program:
    return ours(MODEL.format(n=n), f'model_check(g, labels, "{formula}").holds')


def run(bench: Bench) -> None:
    for title, n, formula in [("an invariant, 10⁶ states", 10**6, "[] ok"),
                              ("a response, 10⁶ states", 10**6, RESPONSE),
                              ("fairness, 10⁵ states", 10**5, FAIRNESS)]:
        if not shutil.which("spin") or not shutil.which("cc"):
            bench.skip(f"{title}, by SPIN", "spin or cc is not installed")
            bench.compare(title, check(n, formula))
            continue
        limits = [f"-m{6 * n}", f"-w{n.bit_length() + 2}"]
        spin = python(SPIN, "SPIN", [PROMELA.format(n=n, formula=formula), *limits])
        bench.compare(title, check(n, formula), spin, target=2)
    bench.compare("strong fairness, 10⁵ states", check(10**5, STRONG))
    scaling(bench, "10× the states", lambda factor: check(300_000 * factor, RESPONSE), allowed=20)
