import json
import tempfile
import unittest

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


class CacheTest(BeltCase):
    def test_rename(self):
        jobs = pipeline(a={"inputs": ["*"]})
        self.assertEqual(
            [self.go(jobs, {path: b"1"})["a"] for path in "xyx"], ["passed", "passed", "cached"]
        )

    def test_every_depth(self):
        jobs = pipeline(a={"inputs": ["s/**/*.c"]})
        for path in ("s/x.c", "s/a/x.c", "s/a/b/c/x.c"):
            self.assertEqual(
                [self.go(jobs, {path: text})["a"] for text in (b"1", b"2")], ["passed"] * 2
            )

    def test_change_reaches_the_end_of_a_chain(self):
        jobs = pipeline(a={"inputs": ["*"]}, b={"needs": ["a"]}, c={"needs": ["b"]}, d={})
        for text in (b"1", b"2"):
            self.go(jobs, {"x": text})
        self.assertEqual(self.commands, ["a", "b", "c"])

    def test_order_makes_no_difference(self):
        self.go(
            pipeline(a={"inputs": ["*"]}, b={}, c={"needs": ["a", "b"]}),
            {"x": b"1", "y": b"2"},
            A="1",
            B="2",
        )
        self.go(
            pipeline(a={"inputs": ["*"]}, b={}, c={"needs": ["b", "a"]}),
            {"y": b"2", "x": b"1"},
            B="2",
            A="1",
        )
        self.assertEqual(self.commands, [])

    def test_variables_count(self):
        self.assertEqual([self.go(pipeline(a={}), A=value)["a"] for value in "12"], ["passed"] * 2)

    def test_silent_job(self):
        self.execute = lambda command, env: (0, "")
        self.assertEqual([self.go(pipeline(a={}))["a"] for _ in range(2)], ["passed", "cached"])

    def test_failure_is_not_cached(self):
        self.codes = {"a": [1]}
        self.assertEqual([self.go(pipeline(a={}))["a"] for _ in range(2)], ["failed", "passed"])
