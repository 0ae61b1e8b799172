"""Each allocation fails in turn: an error each time, no leak, and a prompt that goes on."""
import re
import subprocess

from rig import HERE, RIG, SETTINGS, FaultTest, declarations, for_each_solver

# These end the program, or print what differs from one call to the next.
UNREPEATABLE = {"exit", "sleep", "time"}


class Allocations(FaultTest):
    def test_the_example_of_every_builtin(self):
        self.assert_sound({
            f"{d.name} {number}": f'fail_each(function ()\n{d.example}end, "memory")'
            for number, d in enumerate(declarations())
            if d.name not in UNREPEATABLE and not re.search("catch|expect error", d.example)})

    def test_every_solver_and_method(self):
        self.assert_sound(for_each_solver("fail_allocations(SOLVER)"), "solvers.inc", "checks.inc")

    def test_compiling_and_running(self):
        run = f'() -> include("{HERE}/language.inc")'
        self.assert_sound({"once": f'fail_each({run}, "memory")',
                           "for good": f'fail_each({run}, "memory", lasting=true)'})

    def test_what_only_large_values_reach(self):
        setup = "v = rand(1500); plain = [x > 0.5 for x in v]; at = rand(1:1500, 140000)\n"
        setup += "S = sprandn(30, 30, 0.2); A = rand(40, 40); x = rand(40); twice(t) = 2t\n"
        setup += "B = spdiagm(fill(3, 40)) + spdiagm(ones(39), 1) + spdiagm(ones(39), -1)\n"
        setup += "words = [string(i) for i in [100:199; 5]]; K = ones(500, 500)\n"
        setup += "cases = expect([least_squares([1 t], [t^2]) for t in v[1:100]])\n"
        uses = ["nnz(hypot.(S, S')) + nnz(round(S, digits=1)) + length(unique(S))",
                "length(findall(>(0), S)) + all(<(9), S)", "sum(A' * A * A * x) + sum(A * A + A)",
                "sum(B \\ x) + sum(triu(B) \\ x)",
                "count((v .> 0.5)[2:end]) + findfirst(>(0.999), [v; 1])",
                "sum((t -> round(twice(t), digits=2)).(v)) + argmin(!isnan, v)", "sort(words)[end]",
                "(setdiff(1:50, at[1:9]), intersect([3, 2], at), issubset([2], 1:99))",
                "quadratic(K)(ones(500))", "minimize(cases, [0, 0]).status",
                "trajectory(nothing, 1e9 * sqdist([1, 2]) + huber(1), [0, 0], 1e-3).method",
                "findzero(box(0, 9), operator(triu(K[1:60, 1:60]), -v[1:60]), zeros(60)).status",
                "correlated(game([0 1 0; 0 0 1; 1 0 0.2], [0 0 1; 1 0 0; 0 2 0]), eps=1e-9).gap",
                "sum(lu(spdiagm(fill(2, 301))) \\ ones(301)) + sum(degrees(path_graph(9)))",
                "count(t -> tanh(t)^3 > 0.2, v)",
                "count((v .< 0.9) .& plain .| .!(v .> 0.1))", "sum(v[plain]) + findlast(plain)",
                "length(findall(reshape(v, 30, 50) .< 0.02))", "sum(x -> 2x + 1, v)",
                "(m = reshape(v, 30, 50) .< 0.5; (any(m, dims=2), count(m, dims=1)))",
                "(m = trues(1500); c = copy(m); c[3] = false; count(append!(c, m)))",
                "(y = copy(at); y[y] = y; sum(v[y]))", "sum(searchsortedlast.(tuple(sort(v)), v))"]
        self.assert_sound({use: f'{setup}fail_each(() -> {use}, "memory")' for use in uses})

    def test_freeing_a_long_chain_needs_no_memory(self):
        build = "function ()\nchain = nothing\nfor i in 1:250; chain = (next=chain,) end\nend"
        self.assert_sound({"chain": f'fail_each({build}, "memory", lasting=true)'})

    def test_the_prompt_goes_on(self):
        statement = "r = (kept=kept, game=rps())"
        lines = ["kept = [1, 2, 3];"]
        for nth in range(1, 150):
            lines += [f'fail_at({nth}, "memory")', statement, "1 +* 2", "?sum",
                      "fail_no_more();", "fail_no_more();", 'println("alive ", kept)']
        ended = subprocess.run([RIG, "-i"], input="\n".join(lines), env=SETTINGS,
                               capture_output=True, encoding="utf-8")
        self.assertEqual(ended.returncode, 0, ended.stderr[-2000:])
        self.assertEqual(ended.stdout.count("alive [1, 2, 3]\n"), 149)
        self.assertIn("out of memory", ended.stderr)
