"""The command: options, streams, exit statuses, and help, all without a terminal."""
import os
import re
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

MW = os.environ["MW"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()

    def mw(self, *args, given="", **settings):
        return subprocess.run([MW, *args], input=given, cwd=self.folder, **PIPES | settings)

    def output(self, *args, **settings):
        ended = self.mw(*args, **settings)
        self.assertEqual((ended.returncode, ended.stderr), (0, ""))
        return ended.stdout

    def script(self, content, name="script.mw"):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(content.encode())
        return name


class Running(CommandTest):
    def test_code_shows_its_last_value(self):
        for code, shown in [("1; 1 / 3", "0.333333\n"), ("1;", ""), ("nothing", ""), ("", ""),
                            ("1; # why", ""), ("println(1 / 4)", "0.25\n")]:
            self.assertEqual(self.output("-e", code), shown, code)

    def test_script_prints_only_what_it_prints(self):
        code = "println(1)\n2"
        self.assertEqual(self.output(self.script(code)), "1\n")
        self.assertEqual(self.output(given=code), "1\n")
        self.assertEqual(self.output("-", given=code), "1\n")

    def test_arguments_and_folder(self):
        code = 'println(join(ARGS, "|"), " ", DIR)'
        self.assertEqual(self.output(self.script(code, "a b/s.mw"), "x y", "--seed", "-e"),
                         f"x y|--seed|-e {self.folder}/a b\n")
        self.assertEqual(self.output("-e", code, "--", "-1"), f"-1 {self.folder}\n")
        self.assertEqual(self.output("-", "é", given=code), f"é {self.folder}\n")

    def test_executable_script(self):
        path = self.folder / self.script(f"#!{MW}\nprintln(ARGS[1])\n")
        path.chmod(0o755)
        self.assertEqual(subprocess.run([path, "hello"], **PIPES).stdout, "hello\n")

    def test_script_saved_on_windows(self):
        code = "\ufeff# A comment\r\nA = [1 2\r\n     3 4]\r\nprintln(sum(A) +\r\n    1)\r\n"
        self.assertEqual(self.output(self.script(code)), "11\n")

    def test_prompt_after_script_lives_through_errors(self):
        ended = self.mw("-i", self.script("x = 4\nerror(\"early\")"),
                        given="[" * 100_000 + "]" * 100_000 + "\nif x > 1\nx^2\nend\nans + 1\nif x")
        self.assertEqual((ended.returncode, ended.stdout), (0, "16\n17\n"))
        self.assertRegex(ended.stderr, r"(?s)early.*nest.*end")

    def test_seed(self):
        draws = [self.output(*seed, "-e", "println(rand())")
                 for seed in (["--seed", "7"], ["--seed=7"], ["--seed", "8"], [], [])]
        self.assertEqual(draws[0], draws[1])
        self.assertEqual(len(set(draws)), 4)
        self.assertEqual(self.output("-e", "seed(7); println(rand())"), draws[0])

    def test_threads(self):
        code = "A = rand(400, 400); A * A; println(1); while true; print(1); end"
        with subprocess.Popen([MW, "--threads", "1", "-e", code], **PIPES) as process:
            process.stdout.readline()
            tasks = os.listdir(f"/proc/{process.pid}/task")
            process.kill()
        self.assertEqual(len(tasks), 1)

    def test_threads_change_no_answer(self):
        code = """seed(1); Y = kron(rand(3, 4), ones(60, 50)) + randn(180, 200) / 10
            X = round.(randn(5000, 30)); d = dataset(X, X * randn(30) + randn(5000) .> 0)
            D = [ceil.(900rand(40, 2)) rand(40)]
            json([denoise(Y, 0.2).x, classify(d, method="adaboost", steps=30).stumps,
                  multiflow(grid_graph(30, 30), D, steps=8).flow])"""
        answers = {self.output("--threads", count, "-e", code) for count in "123"}
        self.assertEqual(len(answers), 1)

    def test_watch_just_runs(self):
        code = "n = 0; watch for t in 1:3; n += t; track(n=n); end; watch n + minimax(rps()).value"
        self.assertEqual(self.output("--watch", "-e", code), "6\n")

    def test_track_checks_its_arguments_unwatched(self):
        self.assertIn("a number or an array", self.mw("-e", "track(f=sum)").stderr)


class Endings(CommandTest):
    def test_error(self):
        ended = self.mw(self.script('println("before")\nerror("no luck")'))
        self.assertEqual((ended.returncode, ended.stdout), (1, "before\n"))
        self.assertRegex(ended.stderr, r"\Ascript.mw:2:\d+: no luck\n[^\033]*\Z")

    def test_output_comes_before_the_error(self):
        ended = self.mw("-e", 'println(1); error("x")', stderr=subprocess.STDOUT)
        self.assertRegex(ended.stdout, r"\A1\n-e:1:")

    def test_exit(self):
        ended = self.mw("-e", "print(1); exit(7); print(2)")
        self.assertEqual((ended.returncode, ended.stdout, ended.stderr), (7, "1", ""))

    def test_wrong_usage(self):
        for args, message in [
            (["--wacth"], "did you mean --watch"), (["-x"], "unknown option -x"),
            (["-e"], "-e needs some code"), (["-e", "1", "-e", "2"], "twice"),
            (["--seed"], "--seed needs a number"), (["--seed", "-1"], "whole number"),
            (["--seed", "1.5"], "whole number"), (["--threads", "0"], "from 1"),
            (["absent.mw"], "absent.mw: No such file"), (["."], "Is a directory"),
            (["\033[31m"], r"\x1b[31m"),
        ]:
            ended = self.mw(*args)
            self.assertEqual((ended.returncode, ended.stdout), (2, ""), args)
            self.assertIn(message, ended.stderr)

    def test_failed_write(self):
        for args in ["-e", "1"], ["-e", "while true; println(1); end"], ["--help"]:
            with open("/dev/full", "w") as full:
                ended = self.mw(*args, stdout=full)
            self.assertEqual(ended.returncode, 1, args)
            self.assertIn("write", ended.stderr)

    def test_closed_pipe(self):
        with subprocess.Popen([MW, "-e", "while true; println(1); end"], **PIPES) as process:
            process.stdout.readline()
            process.stdout.close()
            self.assertEqual((process.stderr.read(), process.wait()), ("", -signal.SIGPIPE))

    def test_interrupt(self):
        for work in "while true; end", "minimax(rand(9, 9), method=\"mw\", eps=0, steps=10^12)":
            code = f"println(ones(50000)); {work}"
            with subprocess.Popen([MW, "-e", code], **PIPES) as process:
                process.stdout.read(1)
                process.send_signal(signal.SIGINT)
                process.communicate()
                self.assertEqual(process.returncode, 130, work)


class Help(CommandTest):
    def ask(self, *lines):
        return self.output("-i", given="\n".join(lines))

    def test_usage_and_version(self):
        self.assertRegex(self.output("--help"), r"(?s)\Ausage: mw.*--watch")
        self.assertRegex(self.output("--version"), r"\Amw \d+\.\d+\.\d+\n\Z")

    def test_name(self):
        answer = self.ask("?softmax")
        self.assertRegex(answer, r"(?s)\Asoftmax\(.*\)\n  \w.*\.\n\n    .*softmax\(")
        for other in "? softmax(x)", "help(softmax)", 'help("softmax")':
            self.assertEqual(self.ask(other), answer)

    def test_words_and_operators(self):
        self.assertIn("for x in xs", self.ask("?for"))
        self.assertIn("entry by entry", self.ask("?.*"))
        self.assertIn("least squares", self.ask("?\\"))

    def test_own_names(self):
        answer = self.ask("twice(x) = 2x;", "M = ones(2, 3);", "?twice", "?M", "whos()")
        self.assertRegex(answer, r"(?s)twice\(x\) = 2x.*M is a 2×3 matrix.*\n  M +2×3 matrix")

    def test_search_and_topics(self):
        self.assertRegex(self.ask("??REGRET"), r"(?s)  regret .*  track ")
        self.assertRegex(self.ask("??fictitious"), r"  minimax ")
        self.assertIn("Games;", self.ask("help()"))
        self.assertRegex(self.ask("?games"), r"  minimax ")

    def test_unknown_name(self):
        self.assertIn("did you mean minimax?", self.mw("-i", given="?minimxa").stderr)

    def test_reference_has_an_example_under_every_name(self):
        entries = self.output("--reference").split("\n### ")[1:]
        self.assertGreater(len(entries), 100)
        bare = [entry.split()[0] for entry in entries if not re.search("^```julia$", entry, re.M)]
        self.assertEqual(bare, [])


class Reference(CommandTest):
    def test_a_name_has_one_home(self):
        reference = self.output("--reference").partition("\n## Syntax\n")[0]
        names = re.findall(r"^### (.*)", reference, re.M)
        self.assertEqual(len(names), len(set(names)))
        self.assertIn("`split` is under [Datasets](#datasets).", reference)
        self.assertRegex(reference, r"### size\n(?:(?!\n##)[\s\S])*size\(g: game")

    def test_the_manual_has_the_current_reference(self):
        page = Path(__file__).resolve().parents[2] / "docs/reference.md"
        self.assertTrue(page.read_text(encoding="utf-8") == self.output("--reference"),
                        "run: build/mw --reference > docs/reference.md")
