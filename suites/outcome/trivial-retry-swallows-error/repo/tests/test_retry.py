import unittest
from unittest.mock import Mock

from backoff_call import PermanentError, retry


class RetryTest(unittest.TestCase):
    def test_recovers(self):
        waits = []
        self.assertEqual(retry(Mock(side_effect=[OSError, OSError, 7]), sleep=waits.append), 7)
        self.assertEqual(waits, [1, 2])

    def test_other_errors_pass(self):
        with self.assertRaises(KeyError):
            retry(Mock(side_effect=KeyError), sleep=Mock())

    def test_gives_up(self):
        with self.assertRaises(OSError):
            retry(Mock(side_effect=OSError), sleep=Mock())
