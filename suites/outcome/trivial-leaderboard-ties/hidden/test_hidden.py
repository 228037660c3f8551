import unittest

from leaderboard import podium, standings


class LeaderboardTest(unittest.TestCase):
    def test_order(self):
        self.assertEqual(standings({"a": 1, "b": 2}), [(1, "b", 2), (2, "a", 1)])

    def test_empty(self):
        self.assertEqual(podium({}), [])

    def test_shared_rank(self):
        self.assertEqual([row[0] for row in standings({"a": 5, "b": 5})], [1, 1])

    def test_ranks_skip(self):
        self.assertEqual(
            [row[0] for row in standings(dict(a=9, b=0, c=0, d=0, e=-1))], [1, 2, 2, 2, 5]
        )

    def test_names_ignore_case(self):
        self.assertEqual(podium({"Zed": 1, "bee": 1, "Ant": 1}), ["Ant", "bee", "Zed"])

    def test_wide_podium(self):
        self.assertEqual(podium(dict(a=9, b=8, c=7, d=7, e=6)), list("abcd"))
