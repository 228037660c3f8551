import tempfile
import unittest
from pathlib import Path

from logship.follower import Follower


class Hidden(unittest.TestCase):
    def setUp(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.log, self.state, self.rotated = folder / "app.log", folder / "state", 0

    def start(self):
        return Follower(self.log, self.state)

    def write(self, data):
        with self.log.open("ab") as log:
            log.write(data)

    def rotate(self):
        for n in range(self.rotated, 0, -1):
            Path(f"{self.log}.{n}").rename(f"{self.log}.{n + 1}")
        self.log.rename(f"{self.log}.1")
        self.rotated += 1

    def test_line_endings_and_bytes(self):
        follower = self.start()
        self.assertEqual(follower.poll(), [])
        self.write(b"a\rb\x0cc\r\n\n\xff \ncaf\xc3")
        self.assertEqual(follower.poll(), ["a\rb\x0cc", "", "\ufffd "])
        self.write(b"\xa9\r")
        self.assertEqual(follower.poll(), [])
        self.write(b"\n")
        self.assertEqual(follower.poll(), ["café"])

    def test_restart_mid_line_and_without_commit(self):
        self.write("é\ntw".encode())
        follower = self.start()
        follower.poll()
        follower.commit()
        self.write(b"o\n")
        self.assertEqual(follower.poll(), ["two"])
        self.assertEqual(self.start().poll(), ["two"])

    def test_many_rotations_while_down(self):
        self.write(b"ancient\n")
        self.rotate()
        self.write(b"a\n")
        follower = self.start()
        self.assertEqual(follower.poll(), ["a"])
        follower.commit()
        for n in range(12):
            self.write(b"line %d" % n)
            self.rotate()
        self.write(b"a longer live line\nhalf")
        self.assertEqual(self.start().poll(), [f"line {n}" for n in range(12)] + ["a longer live line"])

    def test_gap_before_new_log(self):
        self.write(b"a\nb")
        follower = self.start()
        follower.poll()
        self.rotate()
        self.assertEqual(follower.poll(), ["b"])
        self.assertEqual(follower.poll(), [])
        follower.commit()
        self.write(b"c\n")
        self.rotate()
        self.write(b"d\n")
        self.assertEqual(self.start().poll(), ["c", "d"])
        self.assertEqual(follower.poll(), ["c", "d"])

    def test_truncation(self):
        self.write(b"a long line\n")
        follower = self.start()
        follower.poll()
        self.log.write_bytes(b"b\n")
        self.assertEqual(follower.poll(), ["b"])

    def test_old_checkpoint(self):
        self.write(b"ancient\n")
        self.rotate()
        self.write(b"one\ntwo\n")
        self.state.write_text("4")
        self.assertEqual(self.start().poll(), ["two"])

    def test_first_poll_finds_no_log(self):
        for rotated_before in (False, True):
            self.setUp()
            if rotated_before:
                self.write(b"ancient\n")
                self.rotate()
            follower = self.start()
            self.assertEqual(follower.poll(), [])
            self.write(b"a\n")
            self.rotate()
            self.write(b"b\n")
            self.assertEqual(follower.poll(), ["a", "b"])
