import unittest

from panegrid.screen import Screen


class ScreenTest(unittest.TestCase):
    def test_scrolls(self):
        screen = Screen(3, 2)
        screen.feed("abcd\ne")
        self.assertEqual((screen.history(), screen.display()), (["abc"], ["d", "e"]))

    def test_widening_joins(self):
        screen = Screen(3, 2)
        screen.feed("abcd")
        screen.resize(6, 2)
        self.assertEqual(screen.display(), ["abcd", ""])
