import unittest

from feedlines import lines, records


def live(*chunks):
    yield from chunks
    raise AssertionError("read too far")


class LinesTest(unittest.TestCase):
    def test_across_chunks(self):
        self.assertEqual(list(lines([b"a\nb", b"c\n"])), ["a", "bc"])

    def test_records(self):
        self.assertEqual(list(records([b"a\tb\n\nc"])), [["a", "b"], ["c"]])

    def test_lazy(self):
        self.assertEqual(next(lines(live(b"a\n"))), "a")
