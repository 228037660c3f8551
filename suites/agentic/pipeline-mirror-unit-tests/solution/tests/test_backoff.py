import unittest

from beltline import backoff


class BackoffTest(unittest.TestCase):
    def test_should_retry(self):
        self.assertEqual(backoff.should_retry(1, 2, 2), True)
        self.assertEqual(backoff.should_retry(1, 3, 2), False)
        self.assertEqual(backoff.should_retry(0, 1, 2), False)
        self.assertEqual(backoff.should_retry(126, 1, 2), False)
        self.assertEqual(backoff.should_retry(127, 1, 2), False)

    def test_delay(self):
        self.assertEqual(backoff.delay(1), 2)
        self.assertEqual(backoff.delay(3), 8)
        self.assertEqual(backoff.delay(9), 60)
        self.assertEqual(backoff.delay(2, first=5), 10)
        self.assertEqual(backoff.delay(4, cap=7), 7)
