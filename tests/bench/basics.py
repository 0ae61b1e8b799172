"""Built-ins and operators.

Each line of tests/bench/basics.txt is timed at three sizes, beside the fastest of the ways listed
there to do the same in NumPy, SciPy, pandas or plain Python. A dense array has 9, 10⁵ or 10⁶
entries; a list, a record or a text has 9, 10⁴ or 10⁵ items, and a sparse matrix that many columns
of ten entries; a factorisation has order 3, 95 or 300. Each size shows mw's time and the ratio. `!`
marks a time over 1.5 times the peer's plus 100 ns. Only the rows with a `!` are shown here;
`./bootstrap bench basics/:` prints them all. Such a row is timed three times on both sides, and the
best times count. Where NumPy would give a view, it copies, as mw does. The last block runs a sample
of the same lines in Julia, compiled beforehand.
"""
import math
import re
from dataclasses import dataclass
from pathlib import Path

from harness import Bench, Program, duration, julia, megabytes, mw, python, words_agree

# The entries of an array, the side of a matrix, the items of a list, the order of a factorisation.
SIZES = [(9, 3, 9, 3), (10**5, 316, 10**4, 95), (10**6, 1000, 10**5, 300)]

# mw and Julia share this. A batch lasts 0.3 ms or more, and the best batch in 6 ms counts.
SHARED = """
function noise(n, k)
    t = mod.(mod.((1:n) .* 7654321 .+ 1e7k, 67108859) .^ 2 .+ (1:n), 67108859)
    (mod.(t .* t, 67108859) .+ (1:n) ./ (n + 1)) ./ 67108859 .- 0.5
end
square(n, k) = reshape(noise(n * n, k), n, n)
function scattered(n, k)
    I = floor.((noise(10n, k) .+ 0.5) .* n) .+ 1
    sparse(I, div.(0:10n-1, 10) .+ 1, noise(10n, k + 0.5), n, n)
end
band(n) = sparse([1:n; 2:n; 1:n-1], [1:n; 1:n-1; 2:n], [fill(4.0, n); -ones(2n - 2)])
weigh(x) = dot(2 .+ cos.(1:length(x)), x)
function digest(x)
    kind = kind_of(x)
    kind == "nothing" && return -1
    kind == "number" && return x + 0
    kind == "string" && return length(x) + weigh(length.(split(x, "1"))) + length(split(x, "e"))
    kind == "record" && return digest(keys(x)) + digest(values(x))
    kind == "sparse" && return weigh(x * (2 .+ cos.(1:size(x, 2))))
    kind == "array" ? weigh(vec(x)) : weigh([digest(item) for item in x])
end
function measure(row, work, answer)
    result = digest(answer(work(1)))
    best = Inf; times = 1; spent = 0; batches = 0
    while spent < 0.006 || (batches < 3 && spent < 0.1)
        start = clock(); work(times); took = clock() - start
        spent += took
        if took < 3e-4
            times *= 4
        else
            best = min(best, took / times); batches += 1
        end
    end
    println("\\nrow: ", row, " ", best, " ", result)
end
"""

MW = """
clock = time
function kind_of(x)
    issparse(x) && return "sparse"
    kind = typeof(x)
    kind == "boolean" ? "number" : kind in ("vector", "matrix") ? "array" : kind
end
"""

JULIA = """
using LinearAlgebra, SparseArrays, Statistics
clock() = time_ns() / 1e9
kind_of(x) = x === nothing ? "nothing" : x isa Number ? "number" : x isa AbstractString ? "string" :
    x isa SparseMatrixCSC ? "sparse" : x isa AbstractArray{<:Number} ? "array" : "list"
Base.replace(s::String, old::String, new::String) = replace(s, old => new)
"""

PYTHON = """
import collections, copy, functools, itertools, json, operator, sys, time, warnings
import numpy as np, pandas as pd, scipy.sparse as sp, scipy.sparse.linalg as splinalg
from scipy import linalg, special
from scipy.linalg import lapack
warnings.simplefilter("ignore")
rng = np.random.default_rng(1)
def noise(n, k):
    i = np.arange(1.0, n + 1)
    t = (((i * 7654321 + 1e7 * k) % 67108859) ** 2 + i) % 67108859
    return (t * t % 67108859 + i / (n + 1)) / 67108859 - 0.5
def square(n, k): return noise(n * n, k).reshape(n, n).T
def scattered(n, k):
    rows = np.floor((noise(10 * n, k) + 0.5) * n).astype(np.int32)
    cols = np.arange(10 * n, dtype=np.int32) // 10
    return sp.csc_array((noise(10 * n, k + 0.5), (rows, cols)), shape=(n, n))
def band(n): return sp.csc_array(sp.diags([4.0, -1, -1], [0, 1, -1], shape=(n, n)))
weights = functools.cache(lambda n: 2 + np.cos(np.arange(1, n + 1)))
def weigh(x): return float(weights(len(x)) @ x)
@functools.cache
def digest_text(x): return len(x) + weigh(list(map(len, x.split("1")))) + x.count("e") + 1
def digest(x):
    if x is None: return -1
    if isinstance(x, str): return digest_text(x)
    if isinstance(x, dict): return digest(list(x)) + digest(list(x.values()))
    if isinstance(x, (list, tuple)): return weigh([digest(item) for item in x])
    if isinstance(x, (float, int, np.generic)): return float(x)
    return weigh(x @ weights(x.shape[1]) if sp.issparse(x) else np.ravel(x, "F"))
def measure(row, work, answer):
    result = digest(answer(work(1)))
    best, times, spent, batches = np.inf, 1, 0, 0
    while spent < 0.006 or (batches < 3 and spent < 0.1):
        start = time.perf_counter(); work(times); took = time.perf_counter() - start
        spent += took
        if took < 3e-4: times *= 4
        else: best, batches = min(best, took / times), batches + 1
    print("\\nrow:", row, best, result)
"""


@dataclass(frozen=True)
class Row:
    family: str
    title: str
    ours: str
    theirs: tuple[str, ...]
    in_julia: bool


# The seconds and the digest of the answer, at each size.
Measures = list[tuple[float, str]]


def read_table() -> tuple[dict[str, tuple[str, str]], list[Row]]:
    """The inputs by name, each in mw and in Python, and the rows."""
    inputs, rows = {}, []
    for section in Path(__file__).with_suffix(".txt").read_text("utf-8").split("\n## ")[1:]:
        family, *lines = section.strip().splitlines()
        for line in lines:
            if family == "Inputs":
                name, _, both = line.partition(" = ")
                ours, theirs = both.split(" | ")
                inputs[name] = ours, theirs
                continue
            first, *ways = line.removeprefix("J ").split(" | ")
            ours, _, title = first.partition(" # ")
            rows.append(Row(family, title or ours.split(" => ")[0], ours, tuple(ways),
                            line.startswith("J ")))
    return inputs, rows


def names_in(code: str, known: list[str]) -> list[str]:
    words = set(re.findall(r"[A-Za-z]\w*", code))
    return [name for name in known if name in words]


def timed_function(language: str, index: int, code: str, known: list[str]) -> tuple[str, str]:
    """A function that repeats some work, and the line that measures it."""
    work, _, answer = code.partition(" => ")
    *steps, last = work.split(";; ")
    given = ", ".join(["times", *names_in(work, known)])
    call = f"work{index}({given})"
    if language == "py":
        body = "".join(f"        {step}\n" for step in [*steps, f"r = {last}"])
        return (f"def {call}:\n    for _ in range(times):\n{body}    return r\n",
                f"measure({index}, lambda times: {call}, lambda r: {answer or 'r'})")
    keep = ["Base.donotdelete(r)"] * (language == "jl")
    body = "\n".join([*steps, f"r = {last}", *keep, "turn == times && return r"])
    return (f"function {call}\nfor turn in 1:times\n{body}\nend\nend\n",
            f"measure({index}, times -> {call}, r -> {answer or 'r'})")


def program(language: str, codes: list[str]) -> Program:
    inputs = {name: both[language == "py"] for name, both in read_table()[0].items()}
    needed = " ".join(codes)
    for name in reversed(inputs):
        needed += f" {inputs[name]}" * bool(names_in(needed, [name]))
    known = [*"nmkd", *inputs]
    functions, measures = zip(*(timed_function(language, index, code, known)
                                for index, code in enumerate(codes)))
    lines = list(functions)
    for size in SIZES:
        lines += [f"n, m, k, d = {size}",
                  *(f"{name} = {inputs[name]}" for name in names_in(needed, list(inputs))),
                  *measures]
    source = "\n".join(lines) + "\n"
    if language == "py":
        return python(PYTHON + source)
    return mw(MW + SHARED + source) if language == "mw" else julia(JULIA + SHARED + source)


def measure(bench: Bench, language: str, codes: list[str], found: dict[str, Measures]) -> None:
    """Keeps in `found` the best time of each line, at each size."""
    codes = list(dict.fromkeys(codes))
    timing = bench.measure(program(language, codes))
    if not found:
        print(f"{'peak memory of ' + timing.label + ', all rows':<42} {megabytes(timing):>20}")
    fresh: dict[str, Measures] = {code: [] for code in codes}
    for index, seconds, digest in re.findall(r"^row: (\d+) (\S+) (\S+)$", timing.output, re.M):
        fresh[codes[int(index)]].append((float(seconds), digest))
    for code, measures in fresh.items():
        found[code] = [min(both) for both in zip(measures, found.get(code, measures))]


def is_over(seconds: float, best: float) -> bool:
    return seconds > 1.5 * best + 100e-9


def misses(ours: Measures, peers: list[Measures]) -> bool:
    return any(is_over(mine[0], min(others)[0]) for mine, *others in zip(ours, *peers))


def measure_peer(bench: Bench, language: str, ways: dict[str, tuple[str, ...]],
                 ours: dict[str, Measures]) -> dict[str, list[Measures]]:
    """`ways` gives the peer's lines for each of mw's. A busy neighbour can halve the machine's
    speed for seconds, so the rows that miss are timed again on both sides."""
    theirs: dict[str, Measures] = {}
    measure(bench, language, [way for lines in ways.values() for way in lines], theirs)
    for _ in range(2):
        doubted = [code for code in ways if misses(ours[code], [theirs[way] for way in ways[code]])]
        if not doubted:
            break
        measure(bench, "mw", doubted, ours)
        measure(bench, language, [way for code in doubted for way in ways[code]], theirs)
    return {code: [theirs[way] for way in ways[code]] for code in ways}


def report(bench: Bench, title: str, ours: Measures, peers: list[Measures]) -> list[float]:
    """Prints a row if it misses or was asked for, and gives its ratio at each size."""
    cells, ratios, missed = [], [], False
    for (seconds, digest), *others in zip(ours, *peers, strict=True):
        for _, other in others:
            if not words_agree(digest, other, 1e-7):
                bench.fail(title, f"mw's answer has the digest {digest}, and its peer's {other}")
                return []
        best = min(others)[0]
        over = is_over(seconds, best)
        ratios.append(best / seconds)
        shown = f"{ratios[-1]:.{2 if ratios[-1] < 10 else 0}f}×"
        cells.append(f"{duration(seconds):>9}{shown:>7}{'!' if over else ' '}")
        missed |= over
    bench.misses += missed
    bench.ratios.append((min(ratios), title))
    if missed or bench.word:
        print(f"{title:<42}", *cells, flush=True)
    return ratios


def report_all(bench: Bench, heading: str,
               rows: list[tuple[str, Measures, list[Measures]]]) -> None:
    print(f"\n{heading:<42}", *(f"{size:>16} " for size in ("tiny", "usual", "tenfold")))
    ratios = [found for row in rows if (found := report(bench, *row))]
    means = (math.prod(column)**(1 / len(column)) for column in zip(*ratios))
    print(f"{f'geometric mean of {len(ratios)} rows':<42}", *(f"{mean:15.2f}× " for mean in means))


def run(bench: Bench) -> None:
    rows = [row for row in read_table()[1] if bench.wants(f"{row.family}: {row.title}")]
    if not rows:
        return
    ours: dict[str, Measures] = {}
    measure(bench, "mw", [row.ours for row in rows], ours)
    theirs = measure_peer(bench, "py", {row.ours: row.theirs for row in rows}, ours)
    for family in dict.fromkeys(row.family for row in rows):
        report_all(bench, family, [(row.title, ours[row.ours], theirs[row.ours])
                                   for row in rows if row.family == family])
    if sample := [row for row in rows if row.in_julia]:
        theirs = measure_peer(bench, "jl", {row.ours: (row.ours,) for row in sample}, ours)
        report_all(bench, "Beside Julia", [(f"{row.title}, by Julia", ours[row.ours],
                                            theirs[row.ours]) for row in sample])
