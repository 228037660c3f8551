import unittest

import subrip


def cue(number, start, end, caption="Hello", rest=""):
    return f"{number}\n00:00:{start:02},000 --> 00:00:{end:02},000{rest}\n{caption}\n"


class SubtitlesTest(unittest.TestCase):
    def test_parse_time(self):
        self.assertEqual(subrip.parse_time("01:02:03,004"), 3723004)

    def test_later(self):
        self.assertEqual(subrip.shift(cue(1, 1, 2), 3000), cue(1, 4, 5))
