import unittest

from fetchcache.client import CachingClient
from fetchcache.message import Response

FRESH = {"Cache-Control": "max-age=10", "ETag": '"1"'}


def lower(headers):
    return {k.lower(): v for k, v in headers.items()}


class Hidden(unittest.TestCase):
    def setUp(self):
        self.now = 0
        self.client = CachingClient(self.send, lambda: self.now)

    def send(self, method, url, headers):
        self.sent = lower(headers)
        return self.reply

    def ask(self, reply=FRESH, status=200, body=b"x", headers=None, method="GET", url="/a"):
        self.sent, self.reply = None, Response(status, dict(reply), body)
        return self.client.request(method, url, headers)

    def test_variants_live_side_by_side(self):
        reply = FRESH | {"vary": "LANG,Unit"}
        variants = [{"Lang": "de"}, {"Lang": "de", "Unit": "kg"}, {"Lang": ""}, {}]
        for i, headers in enumerate(variants):
            self.ask(reply, body=bytes([i]), headers=headers)
            self.assertNotIn("if-none-match", self.sent)
        for i, headers in enumerate(variants):
            self.assertEqual(self.ask(headers=lower(headers) | {"Other": "1"}).body, bytes([i]))

    def test_304_merges_and_restarts_age(self):
        self.ask(FRESH | {"X-Kept": "k"}, body=b"big")
        self.now = 10
        got = self.ask({"cache-control": "max-age=50"}, 304, b"")
        self.assertEqual(self.sent["if-none-match"], '"1"')
        self.assertEqual((got.status, got.body, len(got.headers)), (200, b"big", 3))
        self.assertEqual(lower(got.headers)["cache-control"], "max-age=50")
        got.headers.clear()
        self.now = 59
        self.assertEqual(lower(self.ask().headers)["x-kept"], "k")
        self.assertIsNone(self.sent)

    def test_never_fresh(self):
        for control in ("max-age=10,No-Cache", "max-age=soon", "max-age", "public"):
            self.ask(FRESH | {"Cache-Control": control}, url=control)
            self.assertEqual(self.ask({}, 304, b"", url=control).body, b"x")
            self.assertEqual(self.sent, {"if-none-match": '"1"'})

    def test_unstorable_drops_old(self):
        for url, extra in (("/a", {"Vary": "*"}), ("/b", {"Cache-Control": "max-age=10,NO-STORE"})):
            self.ask(url=url)
            self.now += 10
            self.ask(FRESH | extra, url=url)
            self.ask(url=url)
            self.assertEqual(self.sent, {})

    def test_error_keeps_entry(self):
        self.ask()
        self.now = 10
        self.assertEqual(self.ask({}, 503).status, 503)
        self.assertEqual(self.ask({}, 304, b"").body, b"x")

    def test_writes_invalidate(self):
        for lang in "ab":
            self.ask(FRESH | {"Vary": "Lang"}, headers={"Lang": lang})
        self.ask(url="/other")
        self.ask(method="POST", status=400)
        self.ask(method="HEAD")
        self.assertEqual(self.ask(body=b"new", headers={"Lang": "a"}).body, b"x")
        self.ask(method="PATCH", status=303, headers={"Lang": "a"})
        self.assertEqual(self.ask(body=b"new", headers={"Lang": "b"}).body, b"new")
        self.assertEqual(self.ask(body=b"new", url="/other").body, b"x")

    def test_nothing_is_shared(self):
        mine = {"Lang": "de"}
        self.ask(FRESH | {"Vary": "Lang"}, headers=mine).headers.clear()
        self.ask(headers=mine).body = b"edited"
        mine["Lang"] = "en"
        self.assertEqual(self.ask(body=b"new", headers={"Lang": "de"}).body, b"x")
        self.now, mine["Lang"] = 10, "de"
        self.ask({}, 304, headers=mine)
        self.assertEqual(mine, {"Lang": "de"})

    def test_no_cache_control(self):
        self.ask({"etag": '"2"'})
        self.assertEqual(self.ask({}, 304, b"").body, b"x")
        self.assertEqual(self.sent, {"if-none-match": '"2"'})
