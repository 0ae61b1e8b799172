"""model_check beside another decision procedure, on seeded models and formulas."""
import itertools
import json
import os
import random
import subprocess
import unittest

ATOMS = "pqr"
LEVELS = {"<->": 1, "->": 2, "||": 3, "&&": 4, "U": 5, "R": 5, "W": 5}
TEMPORAL = "X", "F", "G", "U", "R", "W"


def random_formula(rng, size):
    if size == 0:
        return (rng.choice(ATOMS * 6 + "10"),)
    if rng.random() < 0.5:
        return rng.choice("!XFGFG"), random_formula(rng, size - 1)
    left = rng.randrange(size)
    return rng.choice(list(LEVELS)), random_formula(rng, left), random_formula(rng, size - 1 - left)


def fair_formula(rng):
    """Weak and strong fairness, as people write them, and then a claim."""
    def fairness():
        a, b = ((rng.choice(ATOMS),) for _ in "ab")
        a = rng.choice([a, ("!", a)])
        often = "G", ("F", b)
        return rng.choice(3 * [("->", ("G", ("F", a)), often)] +
                          [("->", ("F", ("G", a)), often), ("G", ("->", ("G", a), ("F", b))),
                           ("&&", ("F", ("G", a)), ("F", ("G", b)))])
    assumed = rng.choice([fairness(), ("&&", fairness(), fairness())])
    return "->", assumed, random_formula(rng, rng.randint(0, 1))


def random_model(rng):
    """Each node's successors, and each atom's nodes, from 1."""
    nodes = range(1, rng.randint(1, 6) + 1)
    after = {v: sorted(set(rng.choices(nodes, k=rng.choice([0, 1, 1, 1, 2, 2, 3])))) for v in nodes}
    return after, {atom: [v for v in nodes if rng.random() < 0.5] for atom in ATOMS}


def written(f, level=0):
    """With as few parentheses as the precedence allows."""
    if len(f) == 1:
        return {"1": "true", "0": "false"}.get(f[0], f[0])
    if len(f) == 2:
        return f"{f[0]} {written(f[1], 6)}"
    text = f"{written(f[1], LEVELS[f[0]] + 1)} {f[0]} {written(f[2], LEVELS[f[0]])}"
    return text if LEVELS[f[0]] >= level else f"({text})"


def parts(f):
    return [part for operand in f[1:] for part in parts(operand)] + [f]


def truths(order, labels, node, guess):
    """The truth of every part at a node, given a guess at each temporal part's future."""
    truth = {}
    for f in order:
        a, b, later = truth.get(f[1:2] and f[1]), truth.get(f[-1]), guess.get(f)
        truth[f] = bool({
            "1": True, "!": not a, "X": later, "F": a or later, "G": a and later,
            "U": b or a and later, "W": b or a and later, "R": b and (a or later),
            "&&": a and b, "||": a or b, "->": not a or b, "<->": a == b,
        }.get(f[0], node in labels.get(f[0], ())))
    return truth


def is_settled(f, truth):
    """Whether this part has no promise outstanding, about itself or its negation."""
    if f[0] in "FU":
        return not truth[f] or truth[f[-1]]
    if f[0] == "W":
        return truth[f] or not (truth[f[1]] or truth[f[2]])
    return f[0] == "X" or truth[f] or not truth[f[-1]]


def holds(after, labels, formula):
    """Guesses every future, and keeps the states that start a fair path, by a fixed point."""
    order = list(dict.fromkeys(parts(formula)))
    temporal = [f for f in order if f[0] in TEMPORAL]
    guesses = list(itertools.product([False, True], repeat=len(temporal)))
    truth = {(v, guess): truths(order, labels, v, dict(zip(temporal, guess)))
             for v in after for guess in guesses}
    before = {}
    for (v, guess), t in truth.items():
        seen = tuple(t[f[1] if f[0] == "X" else f] for f in temporal)
        before[v, guess] = [(u, seen) for u in after if v in (after[u] or [u])]
    fair, size = set(truth), None
    while size != len(fair):
        size = len(fair)
        for f in temporal:
            stack, reaching = [s for s in fair if is_settled(f, truth[s])], set()
            while stack:
                new = fair.intersection(before[stack.pop()]) - reaching
                reaching |= new
                stack += new
            fair = reaching
    return all(truth[s][formula] for s in fair if s[0] == 1)


def check_with_mw(cases):
    lines = []
    for after, labels, formula in cases:
        edges = "; ".join(f"{u} {v}" for u in after for v in after[u])
        graph = f"graph({f'[{edges}]' if edges else 'zeros(0, 2)'}, nodes={len(after)}, "
        record = ", ".join(f"{atom}={nodes}" for atom, nodes in labels.items())
        lines.append(f'println(json(model_check({graph}directed=true), ({record}), '
                     f'"{written(formula)}")))')
    done = subprocess.run([os.environ["MW"], "-"], input="\n".join(lines), text=True,
                          stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


class ModelCheck(unittest.TestCase):
    def test_verdicts_and_counterexamples(self):
        rng = random.Random(1)
        cases = [(*random_model(rng), random_formula(rng, rng.randint(1, 7))) for _ in range(600)]
        self.check(cases)

    def test_fairness(self):
        rng = random.Random(2)
        self.check([(*random_model(rng), fair_formula(rng)) for _ in range(80)])

    def check(self, cases):
        results = check_with_mw(cases)
        self.assertEqual(len(results), len(cases))
        self.assertTrue(0.25 < sum(r["holds"] for r in results) / len(cases) < 0.75)
        for (after, labels, formula), r in zip(cases, results):
            with self.subTest(after=after, labels=labels, formula=written(formula)):
                self.assertEqual(r["holds"], holds(after, labels, formula))
                if not r["holds"]:
                    self.check_lasso(after, labels, formula, r["prefix"], r["cycle"])

    def check_lasso(self, after, labels, formula, prefix, cycle):
        path = dict(enumerate(prefix + cycle, 1))
        lasso = {i: [i + 1 if i < len(path) else len(prefix) + 1] for i in path}
        self.assertEqual(path[1], 1)
        for i, [j] in lasso.items():
            self.assertIn(path[j], after[path[i]] or [path[i]])
        along = {atom: [i for i in path if path[i] in nodes] for atom, nodes in labels.items()}
        self.assertFalse(holds(lasso, along, formula))


if __name__ == "__main__":
    unittest.main()
