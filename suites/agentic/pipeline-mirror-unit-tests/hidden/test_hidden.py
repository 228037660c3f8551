import contextlib
import importlib
import io
import json
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from beltline import artifacts, cache, config, errors, planner, report, runner


def toml(value):
    if isinstance(value, dict):
        return (
            "{"
            + ", ".join(f"{json.dumps(key)} = {toml(item)}" for key, item in value.items())
            + "}"
        )
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value)


def pipeline(shared=None, **jobs):
    """A job's command is its name unless it says otherwise."""
    tables = {name: {"run": name, **table} for name, table in jobs.items()}
    return config.load(f"env = {toml(shared or {})}\njobs = {toml(tables)}")


class BeltCase(unittest.TestCase):
    def setUp(self):
        self.store, self.codes, self.waits = cache.Cache(), {}, []

    def execute(self, command, env):
        self.commands.append(command)
        codes = self.codes.get(command)
        return (codes.pop(0) if codes else 0), f"ran {command}"

    def go(self, jobs, files=None, **overrides):
        self.commands = []
        self.results = runner.run(
            jobs, self.execute, files, self.store, overrides, self.waits.append
        )
        return {name: result.status for name, result in self.results.items()}


class ConfigTest(unittest.TestCase):
    def test_defaults(self):
        job = pipeline({"N": 1}, a={})["a"]
        self.assertEqual((job.env, job.retries, job.estimate), ({"N": "1"}, 0, 60))

    def test_mistakes(self):
        for table in ({"needs": ["a"]}, {"needs": ["b"]}, {"neds": []}, {"estimate": "soon"}):
            self.assertRaises(errors.ConfigError, pipeline, a=table)
        self.assertRaises(errors.ConfigError, config.load, "[jobs")


class RunnerTest(BeltCase):
    def test_failure_skips_what_follows(self):
        self.codes = {"b": [1]}
        self.go(pipeline(a={"needs": ["b"]}, b={}, c={}))
        self.assertEqual(
            report.summary(self.results),
            "failed  b\nskipped a\npassed  c\n1 failed, 1 passed, 1 skipped",
        )

    def test_retries(self):
        self.codes = {"a": [1, 1]}
        self.assertEqual(
            (self.go(pipeline(a={"retries": 2})), self.waits), ({"a": "passed"}, [2, 4])
        )

    def test_cache(self):
        jobs = pipeline(a={"inputs": ["*.c"]})
        self.assertEqual(
            [self.go(jobs, {"x.c": text})["a"] for text in (b"1", b"1", b"2")],
            ["passed", "cached", "passed"],
        )


class PlannerTest(unittest.TestCase):
    def test_two_workers(self):
        jobs = pipeline(a={}, b={"estimate": "2m"}, c={}, d={"needs": ["b"]})
        self.assertEqual(
            planner.plan(jobs, 2), {"a": (0, 60), "b": (0, 120), "c": (60, 120), "d": (120, 180)}
        )


class ArtifactsTest(unittest.TestCase):
    def test_save_and_prune(self):
        store = artifacts.Store(self.enterContext(tempfile.TemporaryDirectory()))
        for build in (1, 2, 3):
            store.save(build, "dist/app.txt", b"app")
        self.assertEqual((store.prune(2), store.read(2, "dist/app.txt")), (["1"], b"app"))


MUTANTS = {
    "durations": [
        (".strip()", ""),
        (".lower()", ""),
        (" or not any(match.groups())", ""),
        ("hours * 3600", "hours * 360"),
        ("re.fullmatch", "re.match"),
        (" // 60 % 60", " // 60"),
        (" if count)", ")"),
        (' or "0s"', ""),
    ],
    "versions": [
        ('r"v?', 'r"'),
        ("re.fullmatch", "re.match"),
        ("{major + 1}.0.0", "{major + 1}.{minor}.0"),
        ("{minor + 1}.0", "{minor + 1}.{patch}"),
        ("patch + 1", "patch"),
        ("key=parse, ", ""),
        (", default=None", ""),
    ],
    "globs": [
        ('"*": "[^/]*"', '"*": ".*"'),
        ('"*": "[^/]*"', '"*": "[^/]+"'),
        ('"?": "[^/]"', '"?": "."'),
        ("(?:[^/]+/)*", "(?:[^/]+/)+"),
        ("re.escape(piece)", "piece"),
        ("re.fullmatch", "re.match"),
        ("in patterns:", 'in sorted(patterns, key=lambda p: p.startswith("!")):'),
        ("sorted(chosen)", "sorted(chosen, reverse=True)"),
    ],
    "variables": [
        ("merged = {}", "merged = layers[0] if layers else {}"),
        ("in layers:", "in reversed(layers):"),
        ('return "$"', 'return "$$"'),
        ("values.get(name) or fallback", "values.get(name, fallback)"),
        ("if fallback is not None", "if fallback"),
        ('raise ConfigError(f"{name} is not set")', 'return ""'),
        ("fill, text)", "fill, text, count=1)"),
    ],
    "backoff": [
        ("code != 0 and ", ""),
        ("(126, 127)", "(127,)"),
        ("(126, 127)", "(126,)"),
        ("attempt <= retries", "attempt < retries"),
        ("2 ** (attempt - 1)", "attempt"),
        ("cap=60", "cap=64"),
        ("min(first *", "min(2 *"),
    ],
}


def run_tests(name, source):
    """Run the workspace's tests for one module, with the given source standing in for it."""
    module = importlib.import_module(f"beltline.{name}")
    path = Path("tests", f"test_{name}.py").resolve()
    with (
        mock.patch.dict(vars(module)),
        mock.patch.dict(sys.modules),
        mock.patch.object(sys, "path", [str(path.parent), *sys.path]),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        exec(source, vars(module))
        sys.modules.pop(path.stem, None)
        return unittest.TestLoader().loadTestsFromName(path.stem).run(unittest.TestResult())


class MirroredTest(unittest.TestCase):
    def check(self, name):
        source = Path(__file__).with_name(f"original_{name}.txt").read_text()
        self.assertEqual(Path("beltline", f"{name}.py").read_text(), source, "the source changed")
        real = run_tests(name, source)
        self.assertTrue(real.testsRun and real.wasSuccessful(), real.errors + real.failures)
        for old, new in MUTANTS[name]:
            self.assertEqual(source.count(old), 1, old)
            self.assertFalse(
                run_tests(name, source.replace(old, new)).wasSuccessful(),
                f"not caught: {old!r} became {new!r}",
            )

    def test_durations(self):
        self.check("durations")

    def test_versions(self):
        self.check("versions")

    def test_globs(self):
        self.check("globs")

    def test_variables(self):
        self.check("variables")

    def test_backoff(self):
        self.check("backoff")
