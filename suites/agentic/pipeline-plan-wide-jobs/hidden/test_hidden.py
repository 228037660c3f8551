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


class SimpleWideTest(unittest.TestCase):
    def test_wide_job_waits(self):
        self.assertEqual(planner.plan(pipeline(a={}, b={"slots": 2}), 2)["b"], (60, 120))


def job(seconds, slots=1, **keys):
    return {"estimate": f"{seconds}s", "slots": slots, **keys}


class WideTest(unittest.TestCase):
    def starts(self, workers, **jobs):
        times = planner.plan(pipeline(**jobs), workers)
        return [times[name][0] for name in sorted(jobs)]

    def test_only_short_jobs_slip_in(self):
        self.assertEqual(
            self.starts(2, a=job(10), b=job(5, 2), c=job(11), d=job(10)), [0, 10, 15, 0]
        )

    def test_spare_slots_are_counted_once(self):
        self.assertEqual(
            self.starts(4, a=job(10, 2), b=job(5, 3), c=job(50), d=job(50)), [0, 10, 0, 15]
        )

    def test_reservation_covers_locks(self):
        self.assertEqual(
            self.starts(
                9,
                a=job(10, locks=["x"]),
                b=job(5, locks=["x", "y"]),
                c=job(20, locks=["y"]),
                d=job(20),
            ),
            [0, 10, 15, 0],
        )

    def test_one_reservation(self):
        self.assertEqual(
            self.starts(3, a=job(10, locks=["x"]), b=job(5, locks=["x"]), c=job(5, 3), d=job(40)),
            [0, 10, 40, 0],
        )

    def test_reservation_waits_for_several(self):
        self.assertEqual(
            self.starts(3, a=job(5), b=job(20), c=job(5, 3), d=job(18), e=job(16)),
            [0, 0, 20, 0, 25],
        )

    def test_simultaneous_ends(self):
        self.assertEqual(
            self.starts(2, a=job(5, 2, needs=["c"]), b=job(5), c=job(5), d=job(9)), [5, 0, 0, 10]
        )

    def test_instant_jobs(self):
        self.assertEqual(
            self.starts(1, a=job(5, needs=["b"]), b=job(0), c=job(5), d=job(0)), [0, 0, 5, 10]
        )

    def test_mistakes(self):
        for table in (
            {"slots": 0},
            {"slots": True},
            {"slots": "2"},
            {"slots": 3},
            {"locks": "db"},
            {"locks": [1]},
        ):
            self.assertRaises(errors.ConfigError, self.starts, 2, a=table)
