"""Denoising and inpainting

`tv_dual` is a plain C solver that ascends on one edge's dual at a time, run to the same gap. Its
time leaves out its checks of that gap. It is cut once it has taken long enough to show the target.
"""
import math
import re
import subprocess
import time

from harness import SHARED, Bench, Timing, mw, python

BASELINE = SHARED / "baselines/tv_dual.c"

FACEBOOK = f'g = load("{SHARED}/data/graphs/facebook_combined.txt", format="edges")'
CAMERA = f'y = load("{SHARED}/data/images/camera.png") + 0.1 * randn(512, 512)\n'
NOISE = "\ny = randn(nv(g))"
WAVE = NOISE + " + sin(6 * (1:nv(g)) / nv(g))"
NODES = "n = 10^5; v = collect(2:n); "

NEAREST = """
n = 40000; P = [(mod.(0:n - 1, 200) + 2rand(n)) (div.(0:n - 1, 200) + 2rand(n))]
around = [a + 200b for a in -2:2 for b in -2:2 if a != 0 || b != 0]
function nearest(v)
    c = [u for u in v + around if u >= 1 && u <= n]
    return c[sortperm((P[c, 1] - P[v, 1]) .^ 2 + (P[c, 2] - P[v, 2]) .^ 2)[1:6]]
end
g = graph([repeat(1:n, 6) vec(stack([nearest(v) for v in 1:n])')])"""

CUBE = """
v = collect(0:45^3 - 1)
ends(s) = v[mod.(div.(v, s), 45) .< 44]
g = graph(1 + vcat([[ends(s) (ends(s) + s)] for s in [1, 45, 45^2]]...))"""

# Each has its data, and for each λ the ratio that it must reach.
PROBLEMS: dict[str, tuple[str, dict[float, float | None]]] = {
    "blocks, 2·10⁶ edges": (
        "g = sbm_graph(fill(25000, 4), 0.0013, 0.0001)" + NOISE,
        dict.fromkeys([0.005, 0.02, 0.0443, 0.1, 1], 2)),
    "Facebook": (FACEBOOK + NOISE, dict.fromkeys([0.005, 0.0405679, 0.1, 0.3, 5], 1)),
    "camera": (CAMERA + "g = grid_graph(512, 512)", {0.02: None, 0.1: 5, 1: 2}),
    # At full size, tv_dual would have to run for half a minute to show this target.
    "camera, 256×256": (CAMERA + "y = y[1:2:512, 1:2:512]; g = grid_graph(256, 256)", {1: 20}),
    "camera, 1024×1024": (
        CAMERA + "y = kron(y, ones(2, 2)) + 0.1 * randn(1024, 1024); g = grid_graph(1024, 1024)",
        {0.3: 2, 3: 2}),
    "mesh of triangles": (
        CAMERA + "y = vec(y); g = graph(vcat(grid_graph(512).edges, hcat(1:261631, 514:512^2)))",
        {0.1: 2, 1: 2}),
    "grid with gaps": (
        "E = grid_graph(300).edges; g = graph(E[rand(size(E, 1)) .< 0.7, :])" + NOISE,
        dict.fromkeys([0.2, 3], 2)),
    "tree": (NODES + "g = graph([v ceil((v - 1) .* rand(n - 1))])" + WAVE, {0.3: 2, 30: 2}),
    "cycle": ("g = cycle_graph(10^5)" + WAVE, {0.3: 2, 30: 2}),
    "power law": (NODES + "v = repeat(v, 4); g = graph([v ceil((v - 1) .* rand(4n - 4) .^ 3)])"
                  + WAVE, {0.3: 2, 3: 2}),
    "6 nearest": (NEAREST + WAVE, {0.3: 2, 3: 2}),
    "45³ grid": (CUBE + WAVE, {0.3: 2, 3: 2}),
    "200000×2 strip": ("g = grid_graph(200000, 2)" + WAVE, {0.3: 2, 30: 2}),
}

SAVE = """
save("edges.tsv", g.edges .- 1); save("y.tsv", reshape(y, :, 1))
save("edges.npy", g.edges); save("y.npy", y)
"""

TIMED = """
for k in 1:{repeat}
    began = time()
    r = {call}
    println("seconds: ", time() - began)
end
"""

DENOISE = """
y = load("y.npy"); g = graph(load("edges.npy"), nodes=length(y))
""" + TIMED + 'println("answer: ", r.status, " ", r.value)'

CHAINS = {
    "noise": "y = randn(n)",
    "a faint ramp": "y = 4 / n^2 * collect(1:n); y[1] = -2; y[n] += 2",
    "a parabola": "y = (collect(1:n) / n) .^ 2",
}

INPAINT = """
seed(1); g = grid_graph(512); known = randperm(nv(g))[1:div(nv(g), {one_in})]
values = rand(length(known))
save("L.mtx", laplacian(g)); save("known.npy", known); save("values.npy", values)
""" + TIMED + 'println("answer: ", r.value)'

SCIPY = """
import time
import numpy as np, scipy.io, scipy.sparse.linalg as la
L = scipy.io.mmread("L.mtx").tocsr()
known = np.load("known.npy").astype(int) - 1
x = np.zeros(L.shape[0]); x[known] = np.load("values.npy")
free = np.setdiff1d(np.arange(len(x)), known)
began = time.perf_counter()
rows = L[free]
x[free] = la.cg(rows[:, free], -rows[:, known] @ x[known], rtol=1e-5)[0]
print("seconds:", time.perf_counter() - began)
print("answer:", x @ L @ x / 2)
"""


def baseline(bench: Bench, weight: float, ours: Timing, target: float | None) -> Timing:
    """Where it is cut, its reading is left out, and half of the rest for a check every 5 sweeps."""
    command = ["./tv_dual", "edges.tsv", "y.tsv", str(weight), "1e-6"]
    began = time.perf_counter()
    subprocess.check_output([*command[:-1], "1e300"], cwd=bench.folder)
    reading = time.perf_counter() - began
    best, limit = math.inf, reading + 0.5 + 2.5 * (target or 2) * ours.seconds
    for _ in range(3):
        try:
            output = subprocess.check_output(command, cwd=bench.folder, text=True, timeout=limit)
        except subprocess.TimeoutExpired:
            if best < math.inf:
                break
            return Timing("tv_dual", (limit - reading) / 2, 0, [], "", cut=True)
        seconds, value = output.split()
        best = min(best, float(seconds))
        if best > 0.05:
            break
    return Timing("tv_dual", best, 0, ["solved", value], output)


def beside_baseline(bench: Bench) -> None:
    if not BASELINE.exists():
        bench.skip("denoise", "needs ../shared")
        return
    subprocess.run(["cc", "-O2", BASELINE, "-o", "tv_dual", "-lm"], cwd=bench.folder, check=True)
    for name, (data, targets) in PROBLEMS.items():
        rows = [(f"denoise {name}, λ = {weight:.3g}", weight) for weight in targets]
        rows = [row for row in rows if bench.wants(row[0])]
        if rows:
            bench.measure(mw("seed(1)\n" + data + SAVE))
        for title, weight in rows:
            call = f"denoise({'' if 'camera' in name else 'g, '}y, {weight})"
            ours = bench.measure(mw(DENOISE.format(repeat=3, call=call)))
            bench.report(title, ours, baseline(bench, weight, ours, targets[weight]),
                         target=targets[weight], tolerance=2e-6)


def chains(bench: Bench) -> None:
    for name, data in CHAINS.items():
        title = f"chain of 10⁷, {name}"
        if bench.wants(title):
            program = data + TIMED.format(repeat=4, call="prox(tv(), y, 1)")
            short, long = (bench.measure(mw(f"n = 10^{k}\n{program}")) for k in (6, 7))
            bench.report(title, long)
            growth = long.seconds / short.seconds
            bench.require("  beside a chain of 10⁶", growth < 20, f"{growth:.1f} times as long")


def weighted(bench: Bench) -> None:
    data = "seed(1); G = grid_graph(300); g = graph([G.edges exp(randn(ne(G)))])" + WAVE
    for weight in 0.3, 3:
        bench.compare(f"denoise weighted grid, λ = {weight}",
                      mw(data + TIMED.format(repeat=2, call=f"denoise(g, y, {weight})")))


def memory(bench: Bench) -> None:
    title = "load and denoise 10⁷ edges"
    if bench.wants(title):
        bench.measure(mw('seed(1); save("large.edges", random_graph(10^6, edges=10^7))'))
        ours = bench.measure(mw('g = load("large.edges"); r = denoise(g, randn(nv(g)), 0.08)\n'
                                'assert(r.status == "solved")'))
        bench.report(title, ours)
        bench.require("  in under 100 bytes an edge", ours.peak_bytes < 1e9,
                      f"{ours.peak_bytes / 1e7:.0f} bytes")


def snake(bench: Bench) -> None:
    title = "Snake on Facebook, 30 passes"
    if BASELINE.exists() and bench.wants(title):
        call = 'denoise(g, y, 0.0405679, method="snake", steps=div(30ne(g), 500))'
        ours = bench.measure(mw(FACEBOOK + NOISE + TIMED.format(repeat=3, call=call)
                                + "println(r.value / denoise(g, y, 0.0405679).lower - 1)"))
        excess = float(re.findall(r"\S+", ours.output)[-1])
        bench.report(title, ours)
        bench.require("  within 1% of the optimum", excess < 0.01, f"{excess:.2%}")


def run(bench: Bench) -> None:
    beside_baseline(bench)
    snake(bench)
    chains(bench)
    weighted(bench)
    memory(bench)
    for one_in in 10, 1000:
        program = INPAINT.format(one_in=one_in, repeat=2, call="inpaint(g, known, values)")
        bench.compare(f"inpaint 512² from one node in {one_in}", mw(program),
                      python(SCIPY, "SciPy cg"), target=2, tolerance=2e-6)
