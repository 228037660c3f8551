import unittest

from uploads import Folder, free_name


class UploadsTest(unittest.TestCase):
    def test_free(self):
        self.assertEqual(Folder().store("a.txt", b""), "a.txt")

    def test_clash(self):
        f = Folder()
        f.store("a.txt", b"")
        self.assertEqual(f.store("a.txt", b""), "a (2).txt")
