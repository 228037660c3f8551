import unittest

from twigsync.merging import merge
from twigsync.tree import Node


def outline(a, b):
    return Node("r", "", [Node("a", a), Node("b", b)])


class MergeTest(unittest.TestCase):
    def test_one_side(self):
        self.assertEqual(merge(outline("", ""), outline("x", ""), outline("", "")), (outline("x", ""), []))

    def test_both_sides(self):
        self.assertEqual(merge(outline("", ""), outline("x", ""), outline("", "y")), (outline("x", "y"), []))
