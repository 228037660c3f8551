import unittest

from requestlog import log_line


class RedactTest(unittest.TestCase):
    def test_cookie(self):
        self.assertEqual(
            log_line("GET", "/", {"Cookie": "a", "Host": "b"}), "GET / Cookie=*** Host=b"
        )

    def test_token(self):
        self.assertEqual(log_line("GET", "/?token=a&q=b", {}), "GET /?token=***&q=b")

    def test_key_header(self):
        self.assertEqual(log_line("GET", "/", {"X-Api-Key": "a"}), "GET / X-Api-Key=***")
