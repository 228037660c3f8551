import json
import tempfile
import unittest
from xml.etree import ElementTree

from beltline import (
    artifacts,
    cache,
    config,
    critical,
    errors,
    flaky,
    impact,
    junit,
    planner,
    report,
    runner,
)
from beltline.runner import Result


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


class SimpleInsightsTest(unittest.TestCase):
    def test_path(self):
        from beltline import critical

        self.assertEqual(critical.path(pipeline(a={"needs": ["b"]}, b={}, c={})), ["b", "a"])

    def test_required(self):
        from beltline import impact

        self.assertEqual(
            impact.required(pipeline(a={"needs": ["b"]}, b={}, c={}), ["a"]), ["b", "a"]
        )


class InsightsTest(unittest.TestCase):
    def test_junit(self):
        suite = ElementTree.fromstring(
            junit.render(
                {
                    'z"<': Result("failed", "\x1b[1;31m<b> &\x1b[0m ]]>\x00\x1b\uffff\té\n"),
                    "b": Result("skipped"),
                    "c": Result("cached", "ok"),
                }
            )
        )
        self.assertEqual(
            [suite.tag, *map(suite.get, ("tests", "failures", "skipped"))],
            ["testsuite", "3", "1", "1"],
        )
        self.assertEqual(
            [(case.get("name"), case[0].tag, case[0].text) for case in suite.findall("testcase")],
            [
                ('z"<', "failure", "<b> & ]]>???\té\n"),
                ("b", "skipped", None),
                ("c", "system-out", "ok"),
            ],
        )

    def test_slack(self):
        jobs = pipeline(
            a={},
            b={"needs": ["a"], "estimate": "3m"},
            c={"needs": ["a"]},
            d={"needs": ["b", "c"]},
            e={"estimate": "10s"},
            f={"needs": ["e"]},
        )
        self.assertEqual(critical.slack(jobs), dict(a=0, b=0, c=120, d=0, e=230, f=230))
        self.assertEqual((critical.path({}), critical.slack({})), ([], {}))

    def test_ties_and_instant_jobs(self):
        jobs = pipeline(
            b={}, c={"needs": ["b"]}, a={}, y={"needs": ["a"]}, z={"needs": ["y"], "estimate": "0s"}
        )
        self.assertEqual(critical.path(jobs), ["a", "y", "z"])

    def test_dense(self):
        names = [f"j{n:02d}" for n in range(60)]
        jobs = pipeline(
            **{name: {"needs": names[max(0, n - 4) : n]} for n, name in enumerate(names)}
        )
        self.assertEqual((critical.path(jobs), set(critical.slack(jobs).values())), (names, {0}))

    def test_impact(self):
        jobs = pipeline(
            z={"inputs": ["src/**/*", "!**/*.md"]},
            b={"needs": ["z"]},
            a={"needs": ["b", "t"]},
            t={"needs": ["s"]},
            s={},
            u={"needs": ["t"]},
        )
        self.assertEqual(impact.affected(jobs, ["src/x.md"]), [])
        self.assertEqual(impact.affected(jobs, ["src/x.c"]), ["z", "b", "a"])
        self.assertEqual(impact.to_run(jobs, ["src/x.c"]), ["s", "t", "z", "b", "a"])
        self.assertRaises(errors.ConfigError, impact.required, jobs, ["nope"])

    def test_flaky(self):
        kinds = {
            "p": Result("passed", "", 1),
            "r": Result("passed", "", 2),
            "f": Result("failed", "", 3),
            "c": Result("cached"),
            "s": Result("skipped"),
        }
        table = dict(
            late="pfpp", early="fppp", broken="ffpp", retried="rrsp", rare="rcsc", served="fcff"
        )
        history = [
            (commit, {name: kinds[row[n]] for name, row in table.items()})
            for n, commit in enumerate("xxyz")
        ]
        self.assertEqual(flaky.rank(history), [("retried", 2, 3), ("early", 1, 4), ("late", 1, 4)])
        self.assertEqual(flaky.rank(history, min_runs=1)[0], ("rare", 1, 1))
