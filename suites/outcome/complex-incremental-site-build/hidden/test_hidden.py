import json
import unittest

from sitemake.builder import Builder
from sitemake.model import BuildError, CycleError, Rule


def page(ctx, name):
    """Each word of the file is an instruction; a word starting with # is dropped."""
    out = []
    for word in ctx.read(name).split():
        sign, rest = word[0], word[1:]
        if sign == ">":
            out.append(ctx.need("p:" + rest))
        elif sign in "?<":
            try:
                out.append(ctx.need("p:" + rest) if sign == "?" else ctx.read(rest))
            except (BuildError, FileNotFoundError):
                out.append("none")
        elif sign == "=":
            out.append(str(ctx.exists(rest)))
        elif sign == "*":
            paths = ctx.glob(rest + "*")
            out.append(",".join(paths))
            paths.clear()
        elif sign == "!":
            raise ZeroDivisionError
        elif sign != "#":
            out.append(word)
    return " ".join(out)


class Hidden(unittest.TestCase):
    def setUp(self):
        self.files, self.runs = {}, []
        self.rules = {"p": Rule(self.counted), "top": Rule(lambda ctx, n: self.runs.append("top") or ctx.need("p:" + n))}
        self.builder = Builder(self.files, self.rules)

    def counted(self, ctx, name):
        self.runs.append(name)
        return page(ctx, name)

    def build(self, name, **edits):
        for path, text in edits.items():
            self.files.pop(path) if text is None else self.files.update({path: text})
        self.runs.clear()
        target = name if ":" in name else "p:" + name
        return self.builder.build(target)[target], " ".join(sorted(self.runs))

    def test_diamond_and_early_cutoff(self):
        self.assertEqual(self.build("a", a=">b >c", b=">d", c=">d", d="x"), ("x x", "a b c d"))
        self.assertEqual(self.build("a"), ("x x", ""))
        self.assertEqual(self.build("a", d="x #note"), ("x x", "d"))
        self.assertEqual(self.build("a", d="y"), ("y y", "a b c d"))

    def test_dropped_dependency_is_not_built(self):
        self.rules["pick"] = Rule(lambda ctx, n: ctx.need("p:" + ctx.need("p:" + n)))
        self.build("pick:z", z="b", b="1", c="2")
        self.assertEqual(self.build("pick:z", z="c", b="!"), ("2", "c z"))
        self.assertEqual(self.build("pick:z", b="3"), ("2", ""))

    def test_partial_builds(self):
        self.build("a", a=">b", b="1")
        self.build("b", b="2")
        self.assertEqual(self.build("a"), ("2", "a"))
        self.build("b", b="3")
        self.assertEqual(self.build("a", b="2"), ("2", "b"))

    def test_each_question_has_its_own_answer(self):
        self.build("a", a="=e *g <m", e="1", g1="1")
        self.assertEqual(self.build("a", e="2", g1="2", other=""), ("True g1 none", ""))
        self.assertEqual(self.build("a", m=""), ("True g1 ", "a"))
        self.assertEqual(self.build("a", g0=""), ("True g0,g1 ", "a"))
        self.assertEqual(self.build("a", e=None), ("False g0,g1 ", "a"))

    def test_caught_failure(self):
        self.build("a", a=">b >c", b="?d", c="?d", d="1")
        self.assertEqual(self.build("a", d="!"), ("none none", "a b c d"))
        self.assertEqual(self.build("a"), ("none none", "b c d"))
        self.assertEqual(self.build("a", d="1"), ("1 1", "a b c d"))

    def test_uncaught_failure(self):
        with self.assertRaises(BuildError) as caught:
            self.build("a", a=">b >c", b="1", c="!")
        self.assertEqual((caught.exception.target, type(caught.exception.__cause__)), ("p:c", ZeroDivisionError))
        self.assertEqual(self.build("a", c="2"), ("1 2", "a c"))
        self.assertRaises(BuildError, self.build, "nope:x")

    def test_cycle(self):
        self.build("a", a=">b", b="?c", c="1")
        with self.assertRaises(CycleError) as caught:
            self.build("a", c=">b")
        self.assertEqual(caught.exception.path, ["p:b", "p:c", "p:b"])
        self.assertEqual(self.build("a", c="2")[0], "2")

    def test_reversed_edge_is_no_cycle(self):
        self.build("a", a=">b", b="1")
        self.assertEqual(self.build("b", a="2", b=">a"), ("2", "a b"))

    def test_versions(self):
        self.build("top:a", a="1")
        self.rules["p"] = Rule(self.counted, 2)
        self.builder = Builder(self.files, self.rules, self.builder.state())
        self.assertEqual(self.build("top:a"), ("1", "a"))
        self.builder = Builder(self.files, {"top": self.rules["top"]}, self.builder.state())
        self.assertRaises(BuildError, self.build, "top:a")

    def test_state(self):
        self.build("a", a=">b *g =e <m", b="1 #private")
        state = self.builder.state()
        self.build("a", b="2")
        self.assertNotIn("private", json.dumps(state))
        self.builder = Builder(self.files, self.rules, json.loads(json.dumps(state)))
        self.assertEqual(self.build("a", b="1 #private"), ("1  False none", ""))
