import unittest

import songsheet


class ChordsTest(unittest.TestCase):
    def test_lyrics(self):
        self.assertEqual(songsheet.lyrics("[Am]Rain on the [G/B]roof"), "Rain on the roof")

    def test_up_a_tone(self):
        self.assertEqual(songsheet.transpose("[C]Rain [Am]falls", 2), "[D]Rain [Bm]falls")
