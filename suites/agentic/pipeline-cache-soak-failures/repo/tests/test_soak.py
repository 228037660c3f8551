import subprocess
import sys
import unittest


class SoakTest(unittest.TestCase):
    def test_soak(self):
        done = subprocess.run([sys.executable, "tools/soak.py"], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
