import unittest

from edithistory import History


def typed(texts, **options):
    history = History("", **options)
    for text in texts:
        history.edit(text)
    return history


class HistoryTest(unittest.TestCase):
    def test_undo(self):
        self.assertEqual(typed("ab").undo(), "a")

    def test_nothing_to_undo(self):
        self.assertEqual(History("x").undo(), "x")

    def test_redo(self):
        h = typed("ab")
        h.undo()
        self.assertEqual(h.redo(), "b")
