import tempfile
import unittest

from beltline import artifacts


class SimpleCleanupTest(unittest.TestCase):
    def test_numbers_sort_as_numbers(self):
        store = artifacts.Store(self.enterContext(tempfile.TemporaryDirectory()))
        for build in (99, 100):
            store.save(build, "a", b"a")
        self.assertEqual(store.prune(1), ["99"])
