import random
import unittest

from panegrid.screen import Screen

ACUTE = "\u0301"


def state(screen):
    return screen.history(), screen.display(), tuple(screen.cursor)


def play(size, *steps):
    screen = Screen(*size)
    for step in steps:
        screen.feed(step) if isinstance(step, str) else screen.resize(*step)
    return state(screen)


class Hidden(unittest.TestCase):
    def test_wide_wrap_leaves_padding(self):
        self.assertEqual(play((4, 2), "abc漢"), ([], ["abc", "漢"], (1, 2)))
        self.assertEqual(play((4, 2), "wxyz\rabc漢", (9, 2)), ([], ["abc漢", ""], (0, 5)))
        self.assertEqual(play((4, 2), "ab漢\t\r\t字"), ([], ["ab ", "字"], (1, 2)))
        self.assertEqual(play((4, 2), "a\t字"), ([], ["a", "字"], (1, 2)))

    def test_overwriting_halves(self):
        self.assertEqual(play((6, 1), "漢字\ra")[1], ["a 字"])
        self.assertEqual(play((6, 1), "a漢b\r字")[1], ["字 b"])
        self.assertEqual(play((4, 1), "ab漢\r\tx")[1], ["ab x"])

    def test_combining(self):
        self.assertEqual(play((3, 2), f"{ACUTE}a漢{ACUTE}"), ([], [f"a漢{ACUTE}", ""], (0, 3)))
        self.assertEqual(play((12, 1), f"a\t{ACUTE}b")[1], ["a       b"])
        self.assertEqual(play((3, 1), "か\u3099x"), ([], ["か\u3099x"], (0, 3)))
        self.assertEqual(play((4, 2), f"abe{ACUTE}c", (2, 2)), ([], ["ab", f"e{ACUTE}c"], (1, 2)))

    def test_full_row_is_not_continued(self):
        self.assertEqual(play((3, 3), "abc\nde", (9, 3)), ([], ["abc", "de", ""], (1, 2)))

    def test_spaces_are_text(self):
        self.assertEqual(play((3, 3), "a   b ", (9, 3)), ([], ["a   b ", "", ""], (0, 6)))

    def test_history_comes_back(self):
        self.assertEqual(play((2, 2), "abcdef\n\ng", (6, 4)), ([], ["abcdef", "", "g", ""], (2, 1)))

    def test_cursor_stays_on_its_character(self):
        self.assertEqual(play((9, 3), "abcdef\rABC", (3, 3)), ([], ["ABC", "def", ""], (1, 0)))
        self.assertEqual(play((9, 3), "ab漢c\rAB", (3, 3)), ([], ["AB", "漢c", ""], (1, 0)))
        self.assertEqual(play((4, 2), "ab漢\r\t", (6, 2))[2], (0, 2))

    def test_cursor_on_padding_or_the_edge(self):
        start = (9, 3), "abc漢d\r", (4, 3)
        self.assertEqual(play(*start, "\t", (8, 3)), ([], ["abc漢d", "", ""], (0, 3)))
        self.assertEqual(play(*start, "WXYZ", (8, 3)), ([], ["WXYZ漢d", "", ""], (0, 4)))

    def test_cursor_past_the_text(self):
        self.assertEqual(play((12, 2), "a\t", (5, 2), "x"), ([], ["a    ", "   x"], (1, 4)))

    def test_cursor_row_is_kept(self):
        self.assertEqual(play((8, 2), "top\nabcdefgh\r", (2, 2)), (["to", "p"], ["ab", "cd"], (0, 0)))
        self.assertEqual(play((8, 2), "abcdefgh\r", (2, 2), "\n\nx", (8, 2)), ([], ["abcd", "x"], (1, 1)))

    def test_resizing_equals_printing_at_that_size(self):
        rng = random.Random(5)
        for _ in range(150):
            texts = ["".join(rng.choices(["a", "b", " ", "漢", "\n", "e" + ACUTE], k=rng.randrange(14))) for _ in range(3)]
            sizes = [(rng.randrange(2, 8), rng.randrange(1, 5)) for _ in range(3)]
            steps = [step for pair in zip(sizes, texts) for step in pair]
            self.assertEqual(play(*steps), play(sizes[-1], "".join(texts)), steps)

    def test_too_small(self):
        screen = Screen(4, 1)
        screen.feed("abc")
        for size in ((1, 3), (3, 0)):
            self.assertRaises(ValueError, screen.resize, *size)
        screen.feed("d")
        self.assertEqual(state(screen), ([], ["abcd"], (0, 4)))

    def test_unwritten_cells(self):
        self.assertEqual(play((12, 3), "a\tb\n", (5, 3)), ([], ["a    ", "   b", ""], (2, 0)))
        self.assertEqual(play((4, 3), "a\t字", (9, 3)), ([], ["a  字", "", ""], (0, 5)))
        self.assertEqual(play((12, 2), f"a\t{ACUTE}\n", (5, 2)), ([], ["a", ""], (1, 0)))
