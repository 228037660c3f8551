import unittest

from averages import median


class Median(unittest.TestCase):
    def test_odd_and_even_lengths(self):
        self.assertEqual([median([3, 1, 2]), median([4, 1, 3, 2])], [2, 2.5])

    def test_the_list_is_left_alone(self):
        values = [3, 1, 2]
        median(values)
        self.assertEqual(values, [3, 1, 2])
