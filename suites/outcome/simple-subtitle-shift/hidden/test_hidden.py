import unittest

import subrip


def cue(number, start, end, caption="Hello", rest=""):
    return f"{number}\n00:00:{start:02},000 --> 00:00:{end:02},000{rest}\n{caption}\n"


class SubtitlesTest(unittest.TestCase):
    def test_parse_time(self):
        self.assertEqual(subrip.parse_time("01:02:03,004"), 3723004)

    def test_later(self):
        self.assertEqual(subrip.shift(cue(1, 1, 2), 3000), cue(1, 4, 5))

    def test_carry(self):
        self.assertEqual(
            subrip.shift(cue(1, 1, 2), 3598005), "1\n00:59:59,005 --> 01:00:00,005\nHello\n"
        )

    def test_drop_and_clamp(self):
        self.assertEqual(subrip.shift(cue(1, 1, 3) + "\n" + cue(2, 2, 6), -3000), cue(1, 0, 3))

    def test_caption_untouched(self):
        text = "7\n00:00:01,000 --> 00:00:02,000\n  indented  "
        self.assertEqual(subrip.shift(cue(4, 1, 2, text), 1000), cue(1, 2, 3, text))

    def test_settings_kept(self):
        self.assertEqual(
            subrip.shift(cue(1, 1, 2, rest="  X1:40"), 1000), cue(1, 2, 3, rest="  X1:40")
        )

    def test_untidy_input(self):
        text = "\n" + cue(1, 1, 2) + "\n\n" + cue(2, 3, 4) + "\n\n"
        self.assertEqual(
            subrip.shift(text.replace("\n", "\r\n"), 0), cue(1, 1, 2) + "\n" + cue(2, 3, 4)
        )

    def test_no_cues(self):
        self.assertEqual(subrip.shift("\n", 5), "")
        self.assertEqual(subrip.shift(cue(1, 1, 2), -9000), "")
