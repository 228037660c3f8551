import unittest

from sitemake.builder import Builder
from sitemake.model import Rule


class BuilderTest(unittest.TestCase):
    def test_runs_only_after_a_change(self):
        runs, files = [], {"a.md": "one"}

        def page(ctx, path):
            runs.append(path)
            return ctx.read(path).upper()

        builder = Builder(files, {"page": Rule(page)})
        builder.build("page:a.md")
        builder.build("page:a.md")
        files["a.md"] = "two"
        self.assertEqual(builder.build("page:a.md"), {"page:a.md": "TWO"})
        self.assertEqual(len(runs), 2)
