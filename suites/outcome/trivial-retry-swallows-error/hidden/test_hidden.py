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

    def test_last_error_without_wait(self):
        waits = []
        with self.assertRaises(TimeoutError):
            retry(Mock(side_effect=[OSError, OSError, TimeoutError]), sleep=waits.append)
        self.assertEqual(waits, [1, 2])

    def test_permanent_subclass(self):
        gone = type("Gone", (PermanentError,), {})
        waits = []
        with self.assertRaises(gone):
            retry(Mock(side_effect=[gone, 1]), on=(Exception,), sleep=waits.append)
        self.assertEqual(waits, [])

    def test_none_is_a_result(self):
        call = Mock(return_value=None)
        self.assertIs(retry(call, sleep=Mock()), None)
        self.assertEqual(call.call_count, 1)
