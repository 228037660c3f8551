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

    def test_carriage_return_is_prompt(self):
        self.assertEqual(next(lines(live(b"a\r"))), "a")

    def test_any_cut(self):
        data = "\ufeffé\r\n\r\n\ufeff€\rx\x0c\u2028y\n\rz".encode()
        wanted = ["é", "", "\ufeff€", "x\x0c\u2028y", "", "z"]
        for cut in range(len(data)):
            self.assertEqual(list(lines([data[:cut], b"", data[cut:]])), wanted)
        self.assertEqual(list(lines(bytes([b]) for b in data)), wanted)

    def test_nothing(self):
        self.assertEqual(list(lines([])), [])
        self.assertEqual(list(lines([b"\xef\xbb\xbf"])), [])

    def test_final_terminator(self):
        self.assertEqual(list(lines([b"a\r", b"\n"])), ["a"])

    def test_bad_bytes(self):
        with self.assertRaises(UnicodeDecodeError):
            list(lines([b"a\n\xff\n"]))
        with self.assertRaises(UnicodeDecodeError):
            list(lines([b"a\n\xe2\x82"]))
