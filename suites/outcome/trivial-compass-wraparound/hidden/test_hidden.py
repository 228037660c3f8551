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

    def test_reversal(self):
        self.assertEqual([turn(0, 180), turn(180, 0), turn(270, 90)], [180] * 3)

    def test_many_laps(self):
        self.assertEqual(turn(10, 1070.5), -19.5)

    def test_negative_heading(self):
        self.assertEqual([point(-30), point(-90), point(-400)], ["NW", "W", "NW"])

    def test_between_points(self):
        self.assertEqual([point(22.5), point(112.5), point(337.5)], ["NE", "SE", "N"])

    def test_on_course(self):
        self.assertIs(on_course(358, 2), True)
