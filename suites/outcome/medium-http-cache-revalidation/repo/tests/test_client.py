import unittest

from fetchcache.client import CachingClient
from fetchcache.message import Response


class ClientTest(unittest.TestCase):
    def setUp(self):
        self.calls = 0
        self.client = CachingClient(self.send, lambda: 0)

    def send(self, method, url, headers):
        self.calls += 1
        return Response(200, {"Cache-Control": "max-age=9", "Vary": "Lang"}, headers["Lang"].encode())

    def test_hit(self):
        for _ in range(2):
            self.client.request("GET", "/a", {"Lang": "de"})
        self.assertEqual(self.calls, 1)

    def test_vary(self):
        self.client.request("GET", "/a", {"Lang": "de"})
        self.assertEqual(self.client.request("GET", "/a", {"Lang": "en"}).body, b"en")
