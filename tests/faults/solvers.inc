# A small problem for every solver, with each of its methods. SOLVERS holds for each:
#   name       such as "minimax lp"
#   inputs()   a list of fresh arrays: the problem's data
#   run(inputs; options...)
#   best()     a solved result with the same optimum, where there are bounds
# K multiplies the sizes, since larger problems pass through more of a method's stages.
SOLVERS = []
K = 1

function add_solver(name, inputs, run; methods=choices(split(name)[1], "method"), best="auto")
    if isempty(methods)
        push!(SOLVERS, (name=name, inputs=inputs, run=run, best=() -> nothing))
    end
    for method in methods
        push!(SOLVERS, (name="$name $method", inputs=inputs,
            run=(data; options...) -> run(data; method=method, options...),
            best=() -> run(inputs(); method=something(best, method), steps=2000)))
    end
end

# Numbers from 0 to 1 that are the same each time.
scrambled(m, n) = [mod(37i^2 + 101j * i + 59j^3, 997) / 997 for i in 1:m, j in 1:n]
column(m) = vec(scrambled(m, 1))
covering() = [max.(scrambled(9K, 14K) .< 0.4 / K, eye(9K, 14K)), 1 + column(14K)]
program() = [column(8K) - 0.7, scrambled(6K, 8K) + 0.1, 1 + column(6K)]
network(n=6K) = [[[1:n-1; 1:n-2] [2:n; 3:n] 1 + column(2n - 3)], [1 n 2; 2 n-1 1]]
examples() = [scrambled(16K, 3) - 0.5, sign(scrambled(16K, 3) * [1, -1, 0.2] - 0.1)]
regression() = [scrambled(8K, 5K), column(8K), zeros(5K)]

add_solver("minimax", () -> [scrambled(9K, 12K)], (d; o...) -> minimax(d[1]; o...))
add_solver("minimax sparse", () -> [sparse(max.(scrambled(9K, 12K) - 0.7, 0))],
    (d; o...) -> minimax(d[1]; o...), methods=["auto"])
add_solver("correlated", () -> [scrambled(4K, 5), scrambled(5, 4K)' + 0],
    (d; o...) -> correlated(game(d...); coarse=true, o...), best=nothing)
add_solver("correlated thin", () -> [scrambled(130, 4K), 0.3 * scrambled(4K, 130)' - scrambled(130, 4K)],
    (d; o...) -> correlated(game(d...); o...), methods=["auto"], best=nothing)
add_solver("selfplay", () -> [scrambled(4, 5)],
    (d; o...) -> selfplay(d[1], learner(4), learner(5); o...))
for method in choices("learner", "method")
    add_solver("play $method", () -> [round(scrambled(400, 3))],
        (d; o...) -> play(learner(3, method), d[1]; o...))
end
add_solver("aggregate", () -> [scrambled(400, 3), column(400)],
    (d; o...) -> aggregate(d...; o...))
add_solver("portfolio", () -> [0.95 + scrambled(400, 3) / 10], (d; o...) -> portfolio(d[1]; o...))

add_solver("solve", program, (d; o...) -> solve(lp(d..., "<=", 0, 2); o...))
add_solver("solve integers", program, (d; o...) -> solve(lp(d..., integer=true); o...),
    methods=["auto", "branch"])
add_solver("cover", covering, (d; o...) -> cover(d[1], 1, d[2]; o...))
add_solver("pack", covering, (d; o...) -> pack(d[1], 1, d[2]; o...))
add_solver("setcover", covering, (d; o...) -> setcover(d...; o...))
add_solver("feasible", () -> [scrambled(5, 4), fill(0.4, 5)],
    (d; o...) -> feasible(d..., simplex(); o...))
add_solver("maxflow", network, (d; o...) -> maxflow(graph(d[1], directed=true), 1, 6K; o...))
add_solver("multiflow", network, (d; o...) -> multiflow(graph(d[1], directed=true), d[2]; o...))

add_solver("classify", examples, (d; o...) -> classify(dataset(d...); o...), best=nothing)
add_solver("classify sparse classes", () -> [sparse(round(scrambled(12K, 4K))), repeat(1:3, 4K)],
    (d; o...) -> classify(dataset(d...); o...), methods=["logistic", "svm"], best=nothing)

# Each method of minimize gets the first of these that it takes.
OBJECTIVES = [d -> least_squares(d[1], d[2]) + 0.1l1(), d -> least_squares(d[1], d[2]) + sqnorm(),
    d -> hinge(dataset(d[1], sign(d[2] - 0.5))) + sqnorm(),
    d -> sqdist(d[1][1, :]) + 0.1tv(cycle_graph(length(d[3]))),
    d -> quadratic(d[1]' * d[1], -d[1][1, :]) + box(0, 0.4) + simplex(),
    d -> compose(l2(), d[1], d[2]) + 0.1l1()]
foreach(choices("minimize", "method")) do method
    attempt(f) = minimize(f(regression()), zeros(5), method=method, steps=0)
    takes(f) = try attempt(f); true catch e; false end
    f = OBJECTIVES[something(findfirst(takes, OBJECTIVES), 1)]
    add_solver("minimize", regression, (d; o...) -> minimize(f(d), d[3]; o...), methods=[method])
end
add_solver("minimize with a quadratic", regression,
    (d; o...) -> minimize(OBJECTIVES[5](d) + compose(linf(), d[1], d[2]), d[3]; o...), methods=["interior"])
long_columns(store) = () -> [store(cumsum(scrambled(150K, 5), dims=2)), column(150K), zeros(5)]
for (kind, store) in (("dense", identity), ("sparse", sparse))
    add_solver("minimize huber, $kind", long_columns(store),
        (d; o...) -> minimize(compose(huber(0.3), d[1], d[2]) + 0.1l1(), d[3]; o...), methods=["coordinate", "newton"])
end
add_solver("findzero", () -> [[1 1; -1 1], [-3, 0], zeros(2)],
    (d; o...) -> findzero(operator(l1()), operator(d[1], d[2]), d[3]; o...))
add_solver("iterate", () -> [column(3)],
    (d; o...) -> iterate((x, γ) -> -x, d[1]; step=0.1, o...))
add_solver("denoise", () -> [column(35K)], (d; o...) -> denoise(grid_graph(5, 7K), d[1], 0.05; o...))
add_solver("denoise image", () -> [scrambled(7K, 6K)], (d; o...) -> denoise(d[1], 0.1; o...),
    methods=["auto"])
for penalty in choices("inpaint", "penalty")
    add_solver("inpaint $penalty", () -> [[1, 9, 34], column(3)],
        (d; o...) -> inpaint(grid_graph(5, 7K), d..., penalty; o...))
end

# All of a result but its times.
function timeless(r)
    fields = setdiff(keys(r), ["seconds", "history"])
    string([r[field] for field in fields])
end
