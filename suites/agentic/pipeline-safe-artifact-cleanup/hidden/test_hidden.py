import json
import tempfile
import unittest
from pathlib import Path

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


class SimpleCleanupTest(unittest.TestCase):
    def test_numbers_sort_as_numbers(self):
        store = artifacts.Store(self.enterContext(tempfile.TemporaryDirectory()))
        for build in (99, 100):
            store.save(build, "a", b"a")
        self.assertEqual(store.prune(1), ["99"])


class CleanupTest(unittest.TestCase):
    def setUp(self):
        # Every path below, links and ".." included, stays inside this temporary folder.
        self.top = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.root, self.other = self.top / "site" / "store", self.top / "site" / "other"
        self.store = artifacts.Store(self.root)
        self.other.mkdir()
        (self.other / "file").write_bytes(b"other")
        for build in (1, 2, 10, 11):
            self.store.save(build, "file", b"data")

    def snapshot(self):
        return {path: path.is_file() and path.read_bytes() for path in self.top.rglob("*")}

    def refused(self, method, *args):
        before = self.snapshot()
        with self.assertRaises(errors.StoreError, msg=args):
            method(*args)
        self.assertEqual(self.snapshot(), before)

    def test_bad_builds(self):
        (self.root / "5").symlink_to(self.other)
        for build in ("", ".", "../other", "01", "1\n", "\u0661", 0, True, 5):
            self.refused(self.store.delete, build)
            self.refused(self.store.pin, build)
            self.refused(self.store.save, build, "file", b"x")
            self.refused(self.store.read, build, "file")
        self.refused(self.store.delete, 7)
        self.refused(self.store.pin, 7)

    def test_bad_names(self):
        (self.root / "1" / "out").symlink_to(self.other)
        (self.root / "1" / "next").symlink_to(self.root / "10" / "file")
        for name in (
            "",
            "../2/file",
            "a/../file",
            str(self.other / "file"),
            "out/file",
            "out/new/file",
            "next",
        ):
            self.refused(self.store.save, 1, name, b"x")
            self.refused(self.store.read, 1, name)
        for name in (".pinned", "./.pinned"):
            self.refused(self.store.save, 7, name, b"")

    def test_ordinary_use_through_a_linked_root(self):
        (self.top / "link").symlink_to(self.root)
        store = artifacts.Store(self.top / "link")
        store.save("3", "a/b..c", b"x")
        self.assertEqual(store.read(3, "a/b..c"), b"x")

    def test_release(self):
        self.store.pin(1)
        self.refused(self.store.delete, "1")
        self.refused(self.store.save, 1, "file", b"x")
        self.assertEqual(self.store.read(1, "file"), b"data")

    def test_prune(self):
        self.store.pin(11)
        for name in ("notes", "007"):
            (self.root / name).mkdir()
        (self.root / "3").write_text("a file")
        (self.root / "4").symlink_to(self.other)
        (self.root / "1" / "out").symlink_to(self.other)
        before = self.snapshot()
        self.assertEqual(
            (self.store.prune(4), self.store.prune(1, dry_run=True), self.snapshot()),
            ([], ["1", "2"], before),
        )
        for keep in (-1, "1"):
            self.refused(self.store.prune, keep)
        self.assertEqual(self.store.prune(0), ["1", "2", "10"])
        self.assertEqual(
            sorted(path.name for path in self.root.iterdir()), ["007", "11", "3", "4", "notes"]
        )
        self.assertEqual((self.other / "file").read_bytes(), b"other")
