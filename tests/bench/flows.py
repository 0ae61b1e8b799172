"""Flows

Many commodities are routed to a gap of 1%, beside HiGHS on the program with a variable for each
origin and arc. The exact maximum flow stands beside igraph's push-relabel. The method `mw` stands
beside the textbook's Garg-Könemann in NumPy and SciPy, both to a proven gap of 5%.
"""
from harness import SHARED, Bench, Program, python
from netkit import ARCS, IGRAPH, SAVE, guarded, ours, scaling, theirs, weighted

ROADS = SHARED / "data" / "roads"

# The families of the first DIMACS challenge, and others. Each makes g, s and t.
AK = """k = {}; i = collect(1:k); j = collect(1:2k + 1); d = 2k + 4; s = 1; t = 2
arcs(u, v, c) = hcat(u, v .+ 0 * u, c .+ 0 * u)
first = vcat(arcs(i + 2, i + 3, k - i + 2), arcs(i + 2, k + 4, 1), [k + 3 d 1; k + 3 k + 4 1],
             arcs(i + k + 3, i + k + 4, k + 1), [1 3 1e6; d 2 1e6])
second = vcat(arcs(j + d, j + d + 1, k), arcs(i + d, 2k + 3 + d - i, 1),
              [1 d + 1 1e6; 4k + 6 2 1e6])
g = graph(vcat(first, second), directed=true)
"""

# b square grids of side a, each joined to the next by a random matching.
RMF = """a = {}; b = {}; F = grid_graph(a).edges; F = vcat(F, F[:, [2, 1]]); v = collect(1:a^2)
within = [hcat(F + k * a^2, fill(1000a^2, size(F, 1))) for k in 0:b - 1]
across = [hcat(v + (k - 1) * a^2, randperm(a^2) + k * a^2, ceil(1000 * rand(a^2))) for k in 1:b - 1]
g = graph(vcat(within..., across...), directed=true); s = 1; t = nv(g)
"""

# Washington's random level graph: each node has three arcs to the next level.
LEVELS = """w = {}; n = w * {}; s = n + 1; t = n + 2; v = collect(1:w); u = repeat(1:n - w, 3)
ahead = w * ceil(u / w) + ceil(w * rand(length(u)))
g = graph(vcat(hcat(u, ahead, ceil(1e4 * rand(length(u)))), hcat(0v + s, v, 0v + 3e4),
               hcat(v + n - w, 0v + t, 0v + 3e4)), directed=true)
"""

# Washington's line: each node has d arcs to nodes a little way ahead.
LINE = """n = {}; d = {}; s = n + 1; t = n + 2; v = collect(1:4); u = repeat(1:n, d)
E = hcat(u, u + ceil(4d * rand(n * d)), ceil(1e4 * rand(n * d)))
g = graph(vcat(E[E[:, 2] .<= n, :], hcat(0v + s, v, 0v + 1e4 * d),
               hcat(v + n - 4, 0v + t, 0v + 1e4 * d)), directed=true)
"""

ACYCLIC = """E = complete_graph({}).edges
g = graph(hcat(E, ceil(1e4 * rand(size(E, 1)))), directed=true); s = 1; t = nv(g)
"""

MATCHING = """n = {}; v = collect(1:n); s = 2n + 1; t = 2n + 2
g = graph(vcat(hcat(repeat(v, 4), n + ceil(n * rand(4n))), hcat(0v + s, v), hcat(v + n, 0v + t)),
          directed=true)
"""

# A source and a sink joined to the nodes of a grid, as in the segmentation of an image.
IMAGE = """a = {}; n = a^2; E = grid_graph(a).edges; s = n + 1; t = n + 2
y = round(100 * randn(n) + {} * vec(sin.((1:a) / 20) * cos.((1:a) / 30)'))
g = graph(vcat(hcat(E, fill({}, size(E, 1))), hcat(n + 1 + (y .< 0), collect(1:n), abs(y))))
"""

FAR_APART = "s = 1000; t = nv(g) - 1000\n"

NETWORKS = {
    "AK 4102": AK.format(4102),
    "RMF long": RMF.format(16, 256),
    "RMF wide": RMF.format(64, 8),
    "Washington long": LEVELS.format(64, 1024),
    "Washington wide": LEVELS.format(1024, 64),
    "Washington line": LINE.format(16384, 32),
    "acyclic dense": ACYCLIC.format(1000),
    "matching": MATCHING.format(50_000),
    "image of noise": IMAGE.format(300, 0, 40),
    "image of blobs": IMAGE.format(320, 30, 150),
    "grid": weighted("grid_graph(300)") + FAR_APART,
    "random": weighted("random_graph(10^5, edges=10^6, directed=true)") + FAR_APART,
    "tiny": weighted("grid_graph(5)") + "s = 1; t = 25\n",
}

DEMANDS = "D = hcat(ceil({} * rand({count})) * 7, ceil(nv(g) * rand({count})), rand({count}))\n"

TRAFFIC = {
    "across a grid": "g = grid_graph(15); D = hcat(1:30, 225 - randperm(100)[1:30], rand(30))\n",
    "grid": weighted("grid_graph(15)") + DEMANDS.format(20, count=300),
    "random": weighted("random_graph(150, edges=900)") + DEMANDS.format(20, count=300),
    "random 400": weighted("random_graph(400, edges=2400)") + DEMANDS.format(50, count=1000),
    "clique": weighted("complete_graph(100)") + DEMANDS.format(10, count=10),
    "to a depot": weighted("grid_graph(40)") + "D = hcat(1:1600, fill(820, 1600), rand(1600))\n",
    "even grid": "g = grid_graph(20)\n" + DEMANDS.format(50, count=1000),
}

BY_WEIGHTS = ', method="mw", eps=0.05'

# Only the solve is timed.
HIGHS = "import time\nimport numpy as np" + ARCS + """
import highspy
D = np.load("demands.npy"); D = D[D[:, 0] != D[:, 1]]
if len(u) == 2 * m and len(set(D[:, 1])) < len(set(D[:, 0])):
    D = D[:, [1, 0, 2]]
origins, k = np.unique(D[:, 0].astype(int) - 1, return_inverse=True)
K, arcs = len(origins), np.arange(len(u))
N = sp.coo_array((np.r_[np.ones(len(u)), -np.ones(len(u))], (np.r_[v, u], np.r_[arcs, arcs])),
                 shape=(n, len(u)))
b = np.zeros((K, n))
np.add.at(b, (k, D[:, 1].astype(int) - 1), D[:, 2]); np.add.at(b, (k, origins[k]), -D[:, 2])
share = sp.hstack([sp.eye_array(m)] * (K * len(u) // m))
A = sp.block_array([[sp.kron(sp.eye_array(K), N), -b.reshape(-1, 1)], [share, None]], format="csc")
closed = (u[None, :] < first_thru - 1) & (u[None, :] != origins[:, None])
lp = highspy.HighsLp()
lp.num_row_, lp.num_col_ = A.shape
lp.col_cost_ = np.r_[np.zeros(A.shape[1] - 1), -1.0]
lp.col_lower_ = np.zeros(A.shape[1])
lp.col_upper_ = np.r_[np.where(closed, 0, np.inf).ravel(), np.inf]
lp.row_lower_ = np.r_[np.zeros(K * n), np.full(m, -np.inf)]
lp.row_upper_ = np.r_[np.zeros(K * n), c]
lp.a_matrix_.start_, lp.a_matrix_.index_, lp.a_matrix_.value_ = A.indptr, A.indices, A.data
h = highspy.Highs(); h.setOptionValue("output_flag", False); h.passModel(lp)
print("starting:", time.time(), flush=True)
began = time.perf_counter()
h.run()
print("seconds:", time.perf_counter() - began)
print("answer:", -h.getObjectiveValue())
"""

# Each origin in turn sends its demands along its tree, as much at a time as fits.
GARG_KONEMANN = ARCS + """
D = np.load("demands.npy"); D = D[D[:, 0] != D[:, 1]]
origins, k = np.unique(D[:, 0].astype(int) - 1, return_inverse=True)
wanted = np.zeros((len(origins), n)); np.add.at(wanted, (k, D[:, 1].astype(int) - 1), D[:, 2])
order = np.lexsort((v, u)); keys = (u * n + v)[order]; edge = order % m

def tree_flow(lengths, origin, left):
    A.data = lengths[edge]
    parent = csgraph.dijkstra(A, indices=origin, return_predecessors=True)[1]
    flow, at = np.zeros(m), np.flatnonzero(left)
    amounts = left[at]
    while len(at):
        flow += np.bincount(edge[keys.searchsorted(parent[at] * n + at)], amounts, m)
        going = parent[at] != origin
        at, amounts = parent[at][going], amounts[going]
    return flow

def route(eps):
    lengths, total, sent, upper = 1 / c, np.zeros(m), 0, np.inf
    while not sent or upper * (total / c).max() > (1 + eps) * sent:
        A.data = lengths[edge]
        dist = csgraph.dijkstra(A, indices=origins)
        upper = min(upper, c @ lengths / (wanted[wanted > 0] @ dist[wanted > 0]))
        for origin, amounts in zip(origins, upper * wanted):
            share = 0
            while share < 1:
                flow = tree_flow(lengths, origin, amounts)
                share = 1 / max((flow / c).max(), 1)
                total += share * flow; amounts = amounts * (1 - share)
                lengths *= 1 + 2 * eps * share * flow / c
        sent += upper; lengths /= lengths.max()
    return sent / (total / c).max()
"""


def multiflow(setup: str, options: str = "") -> Program:
    return ours(setup + SAVE + 'save("demands.npy", D)', f"multiflow(g, D{options}).value")


def maxflow(setup: str, options: str = "") -> Program:
    return ours(setup + SAVE + 'save("demands.npy", [s t 1])', f"maxflow(g, s, t{options}).value")


def road(name: str) -> str:
    return f'g = load("{ROADS}/{name}_net.tntp"); D = load("{ROADS}/{name}_trips.tntp")'


def roads(bench: Bench) -> None:
    anaheim = bench.measure(multiflow(road("Anaheim")))
    highs = bench.measure(python(HIGHS, "HiGHS"))
    chicago = bench.measure(multiflow(road("ChicagoSketch")))
    bench.report("multiflow, Anaheim", anaheim, highs, target=30, tolerance=0.01)
    bench.report("multiflow, ChicagoSketch", chicago)
    bench.require("  sooner than HiGHS on Anaheim", chicago.seconds < highs.seconds,
                  f"{highs.seconds / chicago.seconds:.2f}×")
    bench.require("  under 200 MB", chicago.peak_bytes < 200e6,
                  f"{chicago.peak_bytes / 1e6:.0f} MB")


def many_commodities(bench: Bench) -> None:
    if ROADS.exists():
        guarded(bench, "multiflow, Anaheim and Chicago", lambda: roads(bench))
    else:
        bench.skip("multiflow on roads", f"{ROADS} is missing")
    for name, setup in TRAFFIC.items():
        bench.compare(f"multiflow, {name}", multiflow(setup), python(HIGHS, "HiGHS", limit=3),
                      target=30, tolerance=0.01)
    for name in "grid", "random":
        bench.compare(f"multiflow by mw, {name}", multiflow(TRAFFIC[name], BY_WEIGHTS),
                      theirs("NumPy", GARG_KONEMANN, "route(0.05)", limit=2.5), target=2,
                      tolerance=0.05)
    scaling(bench, "multiflow, 10× the edges", lambda factor: multiflow(
        weighted(f"random_graph({1000 * factor}, edges={8000 * factor})") +
        DEMANDS.format(20, count=300)), allowed=25)


def one_commodity(bench: Bench) -> None:
    ends = 's, t = map(int, np.load("demands.npy")[0, :2] - 1)'
    for name, setup in NETWORKS.items():
        bench.compare(f"maxflow, {name}", maxflow(setup),
                      theirs("igraph", IGRAPH + ends, "g.maxflow_value(s, t, weights)", limit=4),
                      target=0.67)
    for name, setup in ("AK 4102", AK.format(4102)), ("RMF", RMF.format(6, 10)):
        bench.compare(f"maxflow by mw, {name}", maxflow(setup, BY_WEIGHTS),
                      theirs("NumPy", GARG_KONEMANN, "route(0.05)", limit=2.5), target=2,
                      tolerance=0.05)
    scaling(bench, "maxflow, 10× the frames of RMF",
            lambda factor: maxflow(RMF.format(16, 200 * factor)), allowed=25)


def run(bench: Bench) -> None:
    many_commodities(bench)
    one_commodity(bench)
