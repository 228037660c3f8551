import tempfile
import unittest
from pathlib import Path

from logship.follower import Follower


class FollowerTest(unittest.TestCase):
    def test_half_line_waits(self):
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "app.log")
            follower = Follower(log, Path(folder, "state"))
            log.write_bytes(b"one\ntw")
            self.assertEqual(follower.poll(), ["one"])
            log.write_bytes(b"one\ntwo\n")
            self.assertEqual(follower.poll(), ["two"])
