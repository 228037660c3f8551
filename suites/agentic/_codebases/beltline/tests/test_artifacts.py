import tempfile
import unittest

from beltline import artifacts


class ArtifactsTest(unittest.TestCase):
    def test_save_and_prune(self):
        store = artifacts.Store(self.enterContext(tempfile.TemporaryDirectory()))
        for build in (1, 2, 3):
            store.save(build, "dist/app.txt", b"app")
        self.assertEqual((store.prune(2), store.read(2, "dist/app.txt")), (["1"], b"app"))
