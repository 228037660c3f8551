import unittest

from pager import Pager


class PagerTest(unittest.TestCase):
    def test_full_pages(self):
        self.assertEqual(Pager(range(20), 10).pages, 2)

    def test_out_of_range(self):
        with self.assertRaises(IndexError):
            Pager(range(20), 10).page(3)

    def test_partial_page(self):
        self.assertEqual(Pager(list(range(21)), 10).page(3), [20])
