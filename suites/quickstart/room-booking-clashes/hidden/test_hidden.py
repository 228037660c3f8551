import unittest

from rooms import Clash, Diary


def diary():
    result = Diary()
    result.book("oak", "10:00", "11:00")
    return result


class DiaryTest(unittest.TestCase):
    def test_numbers_rise(self):
        self.assertEqual(diary().book("oak", "13:00", "14:00"), 2)

    def test_agenda_is_sorted(self):
        d = diary()
        d.book("oak", "8:00", "9:00")
        self.assertEqual(d.agenda("oak"), ["08:00-09:00", "10:00-11:00"])

    def test_other_room(self):
        self.assertIs(diary().is_free("elm", "10:00", "11:00"), True)

    def test_same_slot(self):
        with self.assertRaises(Clash):
            diary().book("oak", "10:00", "11:00")

    def test_partial_overlap(self):
        with self.assertRaises(Clash):
            diary().book("oak", "10:30", "11:30")

    def test_backwards(self):
        with self.assertRaises(ValueError):
            diary().book("oak", "15:00", "14:00")

    def test_bad_time(self):
        with self.assertRaises(ValueError):
            diary().book("oak", "15:00", "25:00")

    def test_cancel(self):
        d = diary()
        d.cancel(1)
        self.assertEqual(d.agenda("oak"), [])

    def test_move(self):
        d = diary()
        d.move(1, "10:30", "11:30")
        self.assertEqual(d.agenda("oak"), ["10:30-11:30"])

    def test_back_to_back(self):
        self.assertIs(diary().is_free("oak", "11:00", "12:00"), True)

    def test_ends_at_start(self):
        self.assertIs(diary().is_free("oak", "09:00", "10:00"), True)

    def test_surrounding(self):
        with self.assertRaises(Clash):
            diary().book("oak", "09:00", "12:00")

    def test_inside(self):
        with self.assertRaises(Clash):
            diary().book("oak", "10:15", "10:30")

    def test_clashing_move(self):
        d = diary()
        d.book("oak", "13:00", "14:00")
        with self.assertRaises(Clash):
            d.move(1, "13:30", "15:00")
        d.cancel(2)
        self.assertEqual(d.agenda("oak"), ["10:00-11:00"])

    def test_invalid_move(self):
        d = diary()
        with self.assertRaises(ValueError):
            d.move(1, "12:00", "11:00")
        self.assertEqual(d.agenda("oak"), ["10:00-11:00"])
        d.cancel(1)
        self.assertEqual(d.agenda("oak"), [])
