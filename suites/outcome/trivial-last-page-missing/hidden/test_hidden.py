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

    def test_empty(self):
        self.assertEqual(Pager([], 10).pages, 1)
        self.assertEqual(Pager([], 10).page(1), [])

    def test_orphans_joined(self):
        p = Pager(range(22), 10, 2)
        self.assertEqual((p.pages, len(p.page(2))), (2, 12))

    def test_too_many_to_join(self):
        self.assertEqual(Pager(range(23), 10, 2).pages, 3)

    def test_only_orphans(self):
        self.assertEqual(Pager([1], 10, 2).page(1), [1])
