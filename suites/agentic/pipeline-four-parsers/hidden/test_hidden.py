import json
import tempfile
import unittest
from datetime import datetime

from beltline import (
    artifacts,
    cache,
    conditions,
    config,
    cron,
    envfile,
    errors,
    planner,
    ranges,
    report,
    runner,
)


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


class SimpleLanguagesTest(unittest.TestCase):
    def test_ranges(self):
        from beltline import ranges

        self.assertTrue(ranges.allows("^1.2.0", "1.10.0"))

    def test_envfile(self):
        from beltline import envfile

        self.assertEqual(envfile.parse("A=1\n"), {"A": "1"})


class LanguagesTest(unittest.TestCase):
    def test_cron(self):
        for text, expected in {
            "* * * * *": "2025-03-03 10:31",
            "30 10 * * *": "2025-03-04 10:30",
            "5-59/20 * * * *": "2025-03-03 10:45",
            "0 0 * * 7": "2025-03-09 00:00",
            "0 0 20 * 5,6": "2025-03-07 00:00",
            "0 0 */10 * *": "2025-03-11 00:00",
            "0 0 29 2 *": "2028-02-29 00:00",
            "0 0 31 4 1": "2025-04-07 00:00",
        }.items():
            self.assertEqual(
                cron.next_run(text, datetime(2025, 3, 3, 10, 30, 5)),
                datetime.fromisoformat(expected),
                text,
            )
        self.assertEqual(cron.next_run("0 0 1 1 *", datetime(2025, 1, 1)), datetime(2026, 1, 1))

    def test_bad_cron(self):
        for text in (
            "* * * *",
            "60 * * * *",
            "5-1 * * * *",
            "*/0 * * * *",
            "1, * * * *",
            "0 0 0 * *",
            "0 0 30 2 *",
        ):
            self.assertRaises(errors.ConfigError, cron.next_run, text, datetime(2025, 1, 1))

    def test_ranges(self):
        pool = ["0.0.3", "0.0.4", "0.2.3", "0.2.9", "0.3.0", "1.2.3", "1.9.0", "v1.10.0", "2.0.0"]
        for spec, expected in {
            "^0.0.3": "0.0.3",
            "^0.2.3": "0.2.9",
            "^1.2.4": "v1.10.0",
            "~1.2.0": "1.2.3",
            "~1.2.4": None,
            "1.*": "v1.10.0",
            "0.2.* !=0.2.9": "0.2.3",
            "*": "2.0.0",
            ">1.0.0 <1.9.0 || <=0.3.0": "1.2.3",
            "1.10.0": "v1.10.0",
        }.items():
            self.assertEqual(ranges.best(spec, pool), expected, spec)

    def test_bad_ranges(self):
        for spec in ("", "* ||", "* || nonsense", ">=1.2", "1.*.3"):
            self.assertRaises(errors.ConfigError, ranges.allows, spec, "1.0.0")
            self.assertRaises(errors.ConfigError, ranges.best, spec, [])

    def test_conditions(self):
        values = {"B": "rel/1", "notes": "0", "Q": "a or (b"}
        for text, expected in {
            "B matches 'rel/*'": True,
            "not B == 'x'": True,
            "B or U and U": True,
            "(B or U) and U": False,
            "not U and U": False,
            "not not notes": True,
            "Q=='a or (b'": True,
            "U != ''": False,
            "'and'": True,
        }.items():
            self.assertIs(conditions.holds(text, values), expected, text)

    def test_bad_conditions(self):
        for text in (
            "",
            "B or",
            "B or (U",
            "B U",
            "B = 'x'",
            "'open",
            "B == and",
            "B == B == B",
            "B)",
        ):
            self.assertRaises(errors.ConfigError, conditions.holds, text, {"B": "1"})

    def test_envfile(self):
        lines = [
            "# note",
            "A=0",
            "",
            "export A = x=1#y # note",
            r"B='\n # '",
            r'C="\\n\n\"\t" # "note"',
            "D=",
            "E= # note",
            "exported=it's",
        ]
        self.assertEqual(
            envfile.parse("\r\n".join(lines)),
            {"A": "x=1#y", "B": r"\n # ", "C": '\\n\n"\\t', "D": "", "E": "", "exported": "it's"},
        )

    def test_bad_envfile(self):
        for line in ("hush", "1A=hush", 'A="hush', "A='a' hush", r'A="hush\"'):
            with self.assertRaisesRegex(errors.ConfigError, "line 3") as caught:
                envfile.parse(f"A=1\n\n{line}\n")
            self.assertNotIn("hush", str(caught.exception))
