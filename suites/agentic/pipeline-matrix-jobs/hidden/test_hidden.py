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


class SimpleMatrixTest(BeltCase):
    def test_one_axis(self):
        self.assertEqual(
            list(self.go(pipeline(t={"run": "t ${os}", "matrix": {"os": ["a", "b"]}}))),
            ["t[os=a]", "t[os=b]"],
        )
        self.assertEqual(self.commands, ["t a", "t b"])


class MatrixTest(BeltCase):
    GRID = {"matrix": {"py": [1, 2], "os": ["a", "b"]}, "exclude": [{"os": "b", "py": 1}]}

    def test_needs(self):
        jobs = pipeline(
            all={"needs": ["t", "t[os=a,py=1]"]},
            pack={"matrix": {"os": ["a", "b"], "z": [0]}, "needs": ["t"]},
            one={"matrix": {"os": ["b"]}, "needs": ["t[os=a,py=2]"]},
            t={**self.GRID, "needs": ["first"]},
            first={},
        )
        grid = ["t[os=a,py=1]", "t[os=a,py=2]", "t[os=b,py=2]"]
        self.assertEqual(
            {name: sorted(job.needs) for name, job in jobs.items()},
            {
                "all": grid,
                "pack[os=a,z=0]": grid[:2],
                "pack[os=b,z=0]": grid[2:],
                "one[os=b]": grid[1:2],
                "first": [],
                **dict.fromkeys(grid, ["first"]),
            },
        )

    def test_variables_are_not_axes(self):
        jobs = pipeline({"os": "a"}, t=self.GRID, end={"needs": ["t"]})
        self.assertEqual(len(jobs["end"].needs), 3)

    def test_instance(self):
        job = pipeline(
            {"K": "k"},
            t={**self.GRID, "env": {"os": "x"}, "retries": 2, "inputs": ["${os}/$$/${K}"]},
        )["t[os=b,py=2]"]
        self.assertEqual(
            (job.name, job.env, list(job.inputs), job.retries),
            ("t[os=b,py=2]", {"K": "k", "os": "b", "py": "2"}, ["b/$$/${K}"], 2),
        )

    def test_failure_stays_in_its_lane(self):
        self.codes = {"b a": [1]}
        axis = {"os": ["a", "b"]}
        statuses = self.go(
            pipeline(b={"run": "b ${os}", "matrix": axis}, t={"matrix": axis, "needs": ["b"]})
        )
        self.assertEqual(list(statuses.values()), ["failed", "passed", "skipped", "passed"])

    def test_mistakes(self):
        tables = [{"matrix": value} for value in ({}, {"x": []}, {"x": "ab"}, {"x": [1, "1"]})]
        tables += [
            {"matrix": {"x": [1]}, "exclude": [rule]} for rule in ({"y": 1}, {"x": 2}, {"x": 1})
        ]
        tables += [
            {"exclude": [{"x": 1}]},
            {"needs": ["t[os=b,py=1]"]},
            {"matrix": {"os": ["b"], "py": [1]}, "needs": ["t"]},
            {"matrix": {"x": [1]}, "needs": ["j"]},
        ]
        for table in tables:
            with self.assertRaises(errors.ConfigError, msg=table):
                pipeline(t=self.GRID, j=table)
        self.assertRaises(errors.ConfigError, pipeline, t=self.GRID, **{"t[os=a,py=1]": {}})
