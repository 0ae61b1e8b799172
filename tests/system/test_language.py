"""What a script cannot test of itself: its memory, its warnings, and text past the limits."""
import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

MW = os.environ["MW"]


def run(code, **variables):
    return subprocess.run([MW, "-"], input=code, capture_output=True, encoding="utf-8",
                          env=os.environ | variables)


class Memory(unittest.TestCase):
    def prints(self, code, wanted, megabytes):
        ended = run(code, MW_MEMORY=str(megabytes))
        self.assertEqual((ended.stderr, ended.stdout), ("", wanted + "\n"))

    def test_cycles_of_each_kind_are_collected(self):
        for cycle in ["r = (v=zeros(100),); r.self = r",
                      "l = [zeros(100)]; push!(l, l)",
                      "l = [zeros(100), 0]; l[2] = l",
                      "l = [zeros(100), 0]; l[2:2] = [l]",
                      "l = [zeros(100), 0]; l[2:2] .= [l]",
                      "l = []; append!(l, [zeros(100), l])",
                      "l = [zeros(100)]; pushfirst!(l, l)",
                      "l = [zeros(100)]; insert!(l, 1, l)",
                      "l = [zeros(100)]; fill!(l, (l, zeros(100)))",
                      'r = (v=zeros(100),); r["self"] = [r]',
                      'r = (v=zeros(100),); get!(r, "self", r)',
                      "r = (v=zeros(100),); merge!(r, (self=r,))",
                      "v = zeros(100); f(n) = n == 0 ? v : f(n - 1)",
                      "r = (v=zeros(100),); r.f = () -> r",
                      "l = [zeros(100)]; push!(l, (x for x in l))",
                      "v = zeros(100); g = (v[1] + length(g) for x in 1:2)",
                      "try r = (v=zeros(100),); r.self = r; r.none catch end"]:
            with self.subTest(cycle):
                self.prints(f"function make()\n{cycle}\nend\nfor i in 1:40000 make() end\n"
                            "println(1)", "1", megabytes=16)

    def test_a_few_large_cycles_are_collected_in_time(self):
        self.prints("for i in 1:60; r = (v=ones(10^6),); r.self = r; end; println(1)", "1", 100)

    def test_leaving_early_frees_what_was_held(self):
        self.prints("""
            f(v) = for x in (2y for y in copy(v) .+ 1); return x end
            for i in 1:5000
                f(zeros(2000))
                try [ones(2000), (ones(2000) .+ 1) .* error("no")] catch end
                for v in [ones(2000)] try break finally ones(2000) end end
            end
            println(1)""", "1", megabytes=8)

    def test_changes_in_place_never_copy(self):
        """The budget has room for two such arrays, but not for a third."""
        start = "w = ones(4 * 10^6); r = ones(4 * 10^6); s = (w=w,); same = w\n"
        for change, first in [("w[1] = 5", 5), ("w[1] += 1", 2), ("w .+= r", 2), ("s.w .+= r", 2),
                              ("w .= w .* 2 .+ r", 3), ("w .*= exp.(0r)", 1), ("w .= 7", 7),
                              ("w .= r", 1), ("l = [w]; l[1] .+= r", 2), ('s["w"] .+= r', 2),
                              ("w[1:2] .+= 1", 2),
                              ("change!(v) = v .-= r; change!(w)", 0),
                              ("pop!(w); push!(w, 1)", 1)]:
            with self.subTest(change):
                self.prints(f"{start}{change}; println(same[1])", str(first), megabytes=80)
        self.assertIn("out of memory", run(start + "w += r", MW_MEMORY="80").stderr)

    def test_a_solved_program_does_without_a_vertex_that_does_not_fit(self):
        self.prints("""
            n = 1500; moves = sparse(repeat(1:4n, 5), ceil.(n * rand(20n)), 0.99 / 5, 4n, n)
            A = kron(sparse(ones(4, 1)), sparse(1:n, 1:n, 1)) - moves
            r = solve(lp(1, A, rand(4n), sense=">=", lower=-Inf))
            println(r.status, " ", r.found_by)""", "solved interior", megabytes=20)

    def test_cases_that_share_a_matrix_do_not_copy_it(self):
        self.prints("""
            A = randn(100, 200); f = expect([least_squares(A, randn(100)) for i in 1:200])
            println(minimize(f, zeros(200), steps=50).status)""", "solved", megabytes=40)

    def test_a_cover_does_without_rivals_that_do_not_fit(self):
        self.prints("""
            seed(1); n = 10000
            A = sparse([rand(1:n, 5n); 1:n], [repeat(1:n, inner=5); rand(1:n, n)], 1 .+ rand(6n))
            println(cover(A, 1, 1, eps=1e-6, steps=6000).steps)""", "6000", megabytes=28)

    def test_a_short_slice_does_not_keep_a_long_block(self):
        for part in ["1:end - end ÷ 5", "end ÷ 5:end"]:
            with self.subTest(part):
                self.prints(f"""
                    function shrunk(v)
                        while length(v) > 100; v = v[{part}] end
                        v
                    end
                    println(sum(first, [shrunk(ones(10^6)) for i in 1:30]))""", "30", megabytes=80)

    def test_joining_does_without_spare_room_that_does_not_fit(self):
        """The budget has room for the old value and the new, and little more."""
        self.prints('s = "a"^(2 * 10^7); s *= s; s *= "b"; println(length(s))', "40000001", 85)
        self.prints("v = ones(5 * 10^6); v = [v; 2]; println(length(v))", "5000001", 85)

    def test_push_takes_constant_time(self):
        """Copying at each push would move 4 TB."""
        self.prints("v = []; same = v; for i in 1:10^6 push!(v, i) end; println(length(same))",
                    "1000000", megabytes=40)

    def test_a_script_goes_on_after_running_out(self):
        self.prints("l = []; try while true push!(l, ones(10^4)) end catch; l = 0 end\n"
                    "println(sum(ones(10^6)))", "1000000", megabytes=20)


class Limits(unittest.TestCase):
    def refuses(self, code, reason):
        ended = run(code)
        self.assertEqual(ended.returncode, 1, code[:40])
        self.assertIn(reason, ended.stderr)
        self.assertLess(len(ended.stderr), 1000)

    def prints(self, code, wanted):
        ended = run(code)
        self.assertEqual((ended.stderr, ended.stdout), ("", wanted + "\n"))

    def test_deep_nesting_is_refused(self):
        for opener in ["(", "[", "f(", "v[", '"$(', "-", "!", "2^", "x -> ", "x = ", "begin ",
                       "if true ", "for i in 1:1 ", "try ", "let\n", "function f()\n", "watch ",
                       "true ? 1 : ", "true && ", "1 < ", "1 => ", "return ", "local x\n",
                       "global ", "const ", "[x for x in ", "f() do\n", "f() do ", "if ", "while ",
                       "for i in ", "let a = ", "for (", "function (", "(x for x in "]:
            self.refuses(opener * 100_000 + "1", "code nests more than 400 deep")

    def test_long_chains_are_refused(self):
        for link in [" + 1", "[1]", "'", ".a", "(1)", " |> f", ":1"]:
            self.refuses("x" + link * 100_000, "this chain has more than 3000 links")
        self.refuses("if x\n" + "elseif x\n" * 100_000 + "end", "more than 3000 links")

    def test_many_clauses_are_refused(self):
        self.refuses("for " + "i in 1:1, " * 100_000 + "j in 1:1 end", "more than")
        self.refuses("[1 for " + "i in 1:1, " * 100_000 + "j in 1:1]", "more than")
        self.refuses("[1 " + "for i in 1:1 " * 100_000 + "]", "more than")

    def test_many_names_are_refused(self):
        names = [f"x{i}" for i in range(100_000)]
        self.refuses("function f()\n" + "=1\n".join(names) + "=1\nend", "more than 4000")
        self.refuses(f"f({','.join(names)}) = 1", "more than 4000")
        self.refuses(f"({'=1,'.join(names)}=1)", "more than 4000")

    def test_code_just_within_the_limits_runs(self):
        self.prints("println(" + "(" * 390 + "1" + ")" * 390 + ")", "1")
        self.prints("x = 1; println(x" + " + x" * 2900 + ")", "2901")
        branches = "".join(f"elseif x == {i}; println({i})\n" for i in range(2900))
        self.prints(f"x = 2899; if false\n{branches}end", "2899")

    def test_huge_literals_and_scripts_run(self):
        self.prints(f"println(sum([{'1,' * 200_000}]))", "200000")
        self.prints(f"x = 1; println(sum([{'x,' * 100_000}]))", "100000")
        self.prints(f"x = 1; println(size([{'x 2;' * 50_000}]))", "[50000, 2]")
        self.prints(f'x = 1; println(length("{"a$x " * 50_000}"))', "150000")
        self.prints("".join(f"x{i} = {i}\n" for i in range(50_000)) + "println(x7 + x49999)",
                    "50006")


class Text(unittest.TestCase):
    def test_windows_files_read_alike(self):
        ended = run('\ufeffA = [1 2\r\n3 4] # c\r\nprintln(A, length("a\r\nb"))\r\nA[5]\r\n')
        self.assertEqual(ended.stdout, "[1 2; 3 4]3\n")
        self.assertIn(":5:2: index 5 is outside a 2×2 matrix\n    A[5]\n", ended.stderr)

    def test_control_characters_in_an_error_stay_text(self):
        self.assertNotIn("\033", run('x = "\033[2J" + 1 # \033[31m').stderr)


class Warnings(unittest.TestCase):
    def test_scripts_draw_the_warnings_that_they_announce_and_no_others(self):
        folder = Path(__file__).parents[1] / "lang"
        for path in [*folder.glob("mistakes/*.mw"), *folder.glob("language/*warning.mw")]:
            wanted = re.findall(r"^# warns: (.*)$", path.read_text(encoding="utf-8"), re.M)
            if not wanted and path.parent.name == "mistakes":
                continue
            with self.subTest(path.name):
                written = subprocess.run([MW, path], capture_output=True, encoding="utf-8").stderr
                self.assertEqual(written.count("warning:"), "".join(wanted).count("warning:"))
                for text in wanted:
                    self.assertIn(text, written)


class Manual(unittest.TestCase):
    def test_the_differences_from_julia_are_as_listed(self):
        checker = Path(__file__).parents[1] / "julia/differences.py"
        ended = subprocess.run([sys.executable, checker, MW], capture_output=True, encoding="utf-8")
        self.assertEqual(ended.returncode, 0, ended.stdout + ended.stderr)
