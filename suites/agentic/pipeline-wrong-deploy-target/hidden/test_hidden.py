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


class TargetTest(BeltCase):
    def test_preview_goes_to_staging(self):
        self.go(
            pipeline(
                {"TARGET": "staging"},
                release={"env": {"TARGET": "production"}},
                preview={"run": "deploy ${TARGET}"},
            )
        )
        self.assertEqual(self.commands[0], "deploy staging")


class VariablesTest(BeltCase):
    def test_own_variables_stay_own(self):
        self.assertEqual(pipeline(a={"env": {"X": "1"}}, b={})["b"].env, {})

    def test_empty_and_zero_are_values(self):
        self.go(
            pipeline(
                {"A": "x", "B": "x", "C": 3},
                a={"run": "[${A}][${B}][${C}]", "env": {"A": "", "C": 0}},
            ),
            B="",
        )
        self.assertEqual(self.commands, ["[][][0]"])

    def test_cache_sees_effective_values(self):
        jobs = pipeline({"T": "s"}, a={})
        self.assertEqual(
            [self.go(jobs, **given)["a"] for given in ({}, {"T": "p"}, {"T": "s"}, {"T": ""})],
            ["passed", "passed", "cached", "passed"],
        )

    def test_attempts_start_clean(self):
        seen = []

        def execute(command, env):
            seen.append((command, dict(env)))
            env.update(T="changed", LEFT="over")
            return int(len(seen) == 1), "out"

        self.execute = execute
        jobs = pipeline({"T": "s"}, a={"run": "try ${ATTEMPT}", "retries": 1})
        self.go(jobs)
        self.assertEqual(seen, [(f"try {n}", {"T": "s", "ATTEMPT": n}) for n in "12"])
        self.assertEqual((jobs["a"].env, self.go(jobs)), ({"T": "s"}, {"a": "cached"}))
