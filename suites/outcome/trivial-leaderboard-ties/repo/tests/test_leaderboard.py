import unittest

from leaderboard import podium, standings


class LeaderboardTest(unittest.TestCase):
    def test_order(self):
        self.assertEqual(standings({"a": 1, "b": 2}), [(1, "b", 2), (2, "a", 1)])

    def test_empty(self):
        self.assertEqual(podium({}), [])

    def test_shared_rank(self):
        self.assertEqual([row[0] for row in standings({"a": 5, "b": 5})], [1, 1])
