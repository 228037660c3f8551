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
