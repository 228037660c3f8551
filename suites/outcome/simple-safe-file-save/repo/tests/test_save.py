import tempfile
import unittest
from pathlib import Path

from statefile import load, save, saving


def target(test):
    return Path(test.enterContext(tempfile.TemporaryDirectory())) / "state.json"


class SaveTest(unittest.TestCase):
    def test_round_trip(self):
        p = target(self)
        save(str(p), ["é"])
        self.assertEqual(load(p), ["é"])

    def test_failed_save(self):
        p = target(self)
        save(p, 1)
        with self.assertRaises(TypeError):
            save(p, [2, object()])
        self.assertEqual(load(p), 1)
