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

    def test_header_case(self):
        self.assertEqual(log_line("GET", "/", {"x-API-key": "a"}), "GET / x-API-key=***")

    def test_key_parameter(self):
        self.assertEqual(
            log_line("GET", "/?q=a%20b&api_key=c#top", {}), "GET /?q=a%20b&api_key=***#top"
        )

    def test_key_after_another_secret(self):
        self.assertEqual(log_line("GET", "/?token=a&api_key=b", {}), "GET /?token=***&api_key=***")

    def test_similar_name(self):
        self.assertEqual(log_line("GET", "/?has_api_key=1", {}), "GET /?has_api_key=1")
