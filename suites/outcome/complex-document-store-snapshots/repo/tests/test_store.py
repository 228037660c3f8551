import unittest

from docshelf.store import Store


class StoreTest(unittest.TestCase):
    def test_commit(self):
        store = Store()
        tx = store.begin()
        tx.put("a", {"n": 1})
        tx.commit()
        self.assertEqual(store.begin().find("n", 1), ["a"])

    def test_no_dirty_read(self):
        store = Store()
        store.begin().put("a", {"n": 1})
        self.assertIsNone(store.begin().get("a"))
