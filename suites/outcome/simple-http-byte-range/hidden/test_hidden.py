import unittest

from download import respond


def get(header, body=b"abcdef"):
    status, headers, part = respond(body, header, "text/plain")
    assert headers["Content-Length"] == str(len(part))
    assert headers["Content-Type"] == "text/plain"
    return status, headers.get("Content-Range"), part


class DownloadTest(unittest.TestCase):
    def test_whole(self):
        self.assertEqual(get(None), (200, None, b"abcdef"))

    def test_middle(self):
        self.assertEqual(get("bytes=1-3"), (206, "bytes 1-3/6", b"bcd"))

    def test_first_byte(self):
        self.assertEqual(get("bytes=0-0"), (206, "bytes 0-0/6", b"a"))

    def test_tail(self):
        self.assertEqual(
            [get(h) for h in ("bytes=4-", "bytes=-2", "bytes=4-10")],
            [(206, "bytes 4-5/6", b"ef")] * 3,
        )

    def test_long_suffix(self):
        self.assertEqual(get("bytes=-99"), (206, "bytes 0-5/6", b"abcdef"))

    def test_nothing_selected(self):
        self.assertEqual(
            [get(h) for h in ("bytes=6-", "bytes=7-9", "bytes=-0")], [(416, "bytes */6", b"")] * 3
        )

    def test_empty_file(self):
        self.assertEqual(get("bytes=-1", b""), (416, "bytes */0", b""))

    def test_ignored(self):
        self.assertEqual(
            [
                get(h)
                for h in (
                    "",
                    "bytes=-",
                    "bytes=3-1",
                    "bytes=9-7",
                    "bytes=0-1,3-4",
                    "rows=0-1",
                    "bytes=+1-2",
                    "bytes= 1-2",
                )
            ],
            [(200, None, b"abcdef")] * 8,
        )
