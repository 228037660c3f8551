import unittest

from subcut import edit, srt


class EditTest(unittest.TestCase):
    def test_round_trip(self):
        text = "1\n00:00:01,000 --> 00:00:02,500\nHello\n"
        self.assertEqual(srt.write(srt.read(text)), text)

    def test_cut_before_cue(self):
        self.assertEqual(edit.apply_cuts([srt.Cue(5000, 6000, "a")], [(0, 1000)]), [srt.Cue(4000, 5000, "a")])
