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

    def test_interrupt_leaves_nothing(self):
        p = target(self)
        with self.assertRaises(KeyboardInterrupt), saving(p):
            raise KeyboardInterrupt
        self.assertEqual(list(p.parent.iterdir()), [])

    def test_keeps_mode(self):
        p = target(self)
        save(p, 1)
        p.chmod(0o640)
        save(p, 2)
        self.assertEqual(p.stat().st_mode & 0o777, 0o640)

    def test_new_file_mode(self):
        import os

        self.addCleanup(os.umask, os.umask(0o027))
        p = target(self)
        save(p, 1)
        self.assertEqual(p.stat().st_mode & 0o777, 0o640)

    def test_neighbour_kept(self):
        p = target(self)
        other = p.with_name("state.json.tmp")
        other.write_text("x")
        save(p, 1)
        self.assertEqual(other.read_text(), "x")
        self.assertEqual(set(p.parent.iterdir()), {p, other})

    def test_overlapping_saves(self):
        p = target(self)
        with saving(p) as file:
            file.write("111")
            file.flush()
            self.assertFalse(p.exists())
            save(p, 2)
            self.assertEqual(load(p), 2)
        self.assertEqual(load(p), 111)
