import unittest

from subcut import edit, srt
from subcut.srt import Cue


class Hidden(unittest.TestCase):
    def check(self, cues, cuts, expected, **options):
        given, given_cuts = [Cue(*c) for c in cues], list(cuts)
        self.assertEqual(edit.apply_cuts(given, given_cuts, **options), [Cue(*c) for c in expected])
        self.assertEqual((given, given_cuts), ([Cue(*c) for c in cues], cuts))

    def test_overlapping_cuts_count_once(self):
        self.check([(0, 9000, "a")], [(4000, 6000), (1000, 5000), (2000, 3000), (7000, 7000)], [(0, 4000, "a")])

    def test_trimmed_and_swallowed(self):
        cues = [(0, 1500, "a"), (1200, 1800, "b"), (1700, 3000, "c")]
        self.check(cues, [(1000, 2000)], [(0, 1000, "a"), (1000, 2000, "c")], min_ms=0)

    def test_join_before_minimum(self):
        cues = [(0, 500, "a"), (900, 1500, "a"), (2000, 2080, "a")]
        self.check(cues, [(80, 1000), (1080, 2000)], [(0, 240, "a")])

    def test_join_past_another_speaker(self):
        cues = [(2000, 3000, "a"), (0, 1000, "a"), (500, 900, "b")]
        self.check(cues, [(1000, 2000)], [(0, 2000, "a"), (500, 900, "b")])

    def test_original_neighbours_stay_apart(self):
        self.check([(0, 1000, "a"), (1000, 2000, "a")], [(900, 1100)], [(0, 900, "a"), (900, 1800, "a")])

    def test_minimum(self):
        cues = [(0, 1000, "a"), (2000, 3000, "b"), (5000, 5050, "c")]
        self.check(cues, [(199, 1000), (2200, 3000)], [(1199, 1399, "b"), (3399, 3449, "c")])

    def test_ties_keep_input_order(self):
        self.check([(800, 3000, "z"), (100, 2000, "a")], [(0, 1000)], [(0, 2000, "z"), (0, 1000, "a")])

    def test_backward_cut(self):
        with self.assertRaises(ValueError):
            edit.apply_cuts([Cue(0, 1, "a")], [(0, 10), (5, 4)])

    def test_read(self):
        text = "\ufeff00:00:01.5 --> 00:00:02,05\r\n42\r\nleft --> right\r\n \r\n\r\n7\r\n01:00:00,007 --> 01:00:01,000\r\nb\r\n"
        self.assertEqual(srt.read(text), [Cue(1500, 2050, "42\nleft --> right"), Cue(3600007, 3601000, "b")])
        self.assertEqual(srt.read(srt.write([])), [])

    def test_write_past_an_hour(self):
        self.assertEqual(srt.write([Cue(3661001, 7200000, "a")]), "1\n01:01:01,001 --> 02:00:00,000\na\n")
