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

    def test_edit_discards_redo(self):
        h = typed("ab")
        h.undo()
        h.edit("c")
        self.assertEqual(h.redo(), "c")

    def test_empty_edit_keeps_redo(self):
        h = typed("ab")
        h.undo()
        h.edit("a")
        self.assertEqual(h.redo(), "b")

    def test_limit(self):
        h = typed("abcd", limit=2)
        self.assertEqual([h.undo(), h.undo(), h.undo()], list("cbb"))

    def test_zero_limit(self):
        h = typed("ab", limit=0)
        self.assertEqual(h.undo(), "b")
        self.assertIs(h.modified, True)

    def test_back_to_saved(self):
        self.assertIs(History().modified, False)
        h = typed("a")
        h.mark_saved()
        h.undo()
        self.assertIs(h.modified, True)
        h.redo()
        self.assertIs(h.modified, False)

    def test_saved_step_discarded(self):
        h = typed("a")
        h.mark_saved()
        h.undo()
        h.edit("a")
        self.assertIs(h.modified, True)

    def test_saved_step_dropped(self):
        h = typed("ab", limit=1)
        h.undo()
        self.assertIs(h.modified, True)

    def test_saved_step_survives_trimming(self):
        h = typed("ab", limit=2)
        h.mark_saved()
        h.edit("c")
        self.assertIs(h.modified, True)
        h.undo()
        self.assertIs(h.modified, False)
