import unittest

import songsheet


class ChordsTest(unittest.TestCase):
    def test_lyrics(self):
        self.assertEqual(songsheet.lyrics("[Am]Rain on the [G/B]roof"), "Rain on the roof")

    def test_up_a_tone(self):
        self.assertEqual(songsheet.transpose("[C]Rain [Am]falls", 2), "[D]Rain [Bm]falls")

    def test_bass(self):
        self.assertEqual(songsheet.transpose("[G/B][Bbm7/Ab]", 1), "[G#/C][Bm7/A]")

    def test_qualities(self):
        self.assertEqual(
            songsheet.transpose("[Bm7b5][C6/9][Cmaj7#11/E][Dadd9]", 2),
            "[C#m7b5][D6/9][Dmaj7#11/F#][Eadd9]",
        )

    def test_labels(self):
        text = "[Chorus] A [Bridge] [Coda] [End] [Bass] [N.C.] []\nAm I"
        self.assertEqual(songsheet.transpose(text, 3), text)

    def test_flats(self):
        self.assertEqual(songsheet.transpose("[A][F#]", 1, flats=True), "[Bb][G]")

    def test_respelling(self):
        self.assertEqual(songsheet.transpose("[Cb][E#][B#][Fb][Db]", 0), "[B][F][C][E][C#]")

    def test_far(self):
        self.assertEqual(songsheet.transpose("[C]", -25), "[B]")
        self.assertEqual(songsheet.transpose("[B]", 37), "[C]")
