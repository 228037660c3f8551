import unittest

from keep import Cache


def filled(keys, capacity=2):
    now = [0]
    cache = Cache(capacity, ttl=10, clock=lambda: now[0])
    for key in keys:
        cache.put(key, key.upper())
    return cache, now


class CacheTest(unittest.TestCase):
    def test_get(self):
        c, _ = filled("a")
        self.assertEqual(c.get("a"), "A")

    def test_default(self):
        self.assertEqual(Cache(1).get("a", 7), 7)

    def test_bad_capacity(self):
        with self.assertRaises(ValueError):
            Cache(0)

    def test_bounded(self):
        c, _ = filled("abc")
        self.assertEqual(len(c), 2)

    def test_oldest_goes(self):
        c, _ = filled("abc")
        self.assertIs("a" in c, False)

    def test_expiry(self):
        c, now = filled("a")
        now[0] = 10
        self.assertIs(c.get("a"), None)

    def test_discard(self):
        c, _ = filled("a")
        c.discard("a")
        self.assertEqual(len(c), 0)

    def test_fetch_loads_once(self):
        c, _ = filled("")
        c.fetch("a", str.upper)
        self.assertEqual(c.fetch("a", str.lower), "A")

    def test_stats(self):
        c, _ = filled("a")
        c.get("a")
        c.get("b")
        self.assertEqual((c.stats.hits, c.stats.misses), (1, 1))

    def test_read_entry_stays(self):
        c, _ = filled("ab")
        c.get("a")
        c.put("c", 1)
        self.assertIs("a" in c, True)
