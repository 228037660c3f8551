import unittest

from compass import on_course, point, turn


class CompassTest(unittest.TestCase):
    def test_east(self):
        self.assertEqual(point(95), "E")

    def test_port(self):
        self.assertEqual(turn(90, 60), -30)

    def test_across_north(self):
        self.assertEqual(turn(350, 10), 20)

    def test_nearly_north(self):
        self.assertEqual(point(355), "N")
