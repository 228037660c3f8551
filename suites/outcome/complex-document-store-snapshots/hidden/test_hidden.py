import gc
import tracemalloc
import unittest
import weakref

from docshelf.errors import Closed, Conflict, Duplicate
from docshelf.store import Store


class Tracked(str):
    """A string that stays itself when copied, so that its lifetime can be watched."""

    def __deepcopy__(self, memo):
        return self


class Hidden(unittest.TestCase):
    def setUp(self):
        self.store = Store(unique=("email",))

    def stage(self, serializable=False, **docs):
        tx = self.store.begin(serializable=serializable)
        for key, doc in docs.items():
            tx.delete(key) if doc is None else tx.put(key, doc)
        return tx

    def write(self, **docs):
        self.stage(**docs).commit()

    def test_snapshots(self):
        self.write(a={"n": 1}, b={"n": 1}, empty={})
        old = self.stage(mine={"n": 1})
        self.write(a={"n": 2}, b=None, c={"n": 1})
        middle = self.stage()
        self.write(a={"n": 3})
        self.assertEqual((old.find("n", 1), old.get("c"), old.get("empty")), (["a", "b", "mine"], None, {}))
        old.rollback()
        self.assertEqual((middle.get("a"), middle.get("b"), middle.find("n", None)), ({"n": 2}, None, []))

    def test_deep_copies(self):
        doc = {"tags": ["x"]}
        tx = self.stage(a=doc)
        doc["tags"].append("y")
        tx.get("a")["tags"].append("z")
        tx.commit()
        self.stage().get("a")["tags"].clear()
        self.assertEqual(self.stage().get("a"), {"tags": ["x"]})

    def test_conflict_with_a_key_that_came_and_went(self):
        tx = self.stage(other={}, a={})
        self.write(a={})
        self.write(a=None)
        self.assertRaises(Conflict, tx.commit)
        self.assertIsNone(self.stage().get("other"))

    def test_deleting_nothing_is_no_write(self):
        tx = self.stage(a=None, b={})
        self.write(a={"n": 1}, b=None)
        tx.commit()
        self.assertEqual(self.stage().get("a"), {"n": 1})

    def test_unique(self):
        self.write(a={"email": "a"}, b={"email": "b"}, c={"email": None}, d={"email": None}, e={})
        self.write(a={"email": "b"}, b={"email": "a"})
        self.assertRaises(Duplicate, self.stage(x={"email": "x"}, y={"email": "x"}).commit)
        late, freed, both = self.stage(x={"email": "x"}), self.stage(z={"email": "a"}), self.stage(b={"email": "x"})
        self.write(y={"email": "x"}, b=None)
        self.assertRaises(Duplicate, late.commit)
        self.assertRaises(Closed, late.get, "x")
        self.assertRaises(Conflict, both.commit)
        freed.commit()
        self.assertEqual(self.stage().find("email", "x"), ["y"])

    def test_serializable(self):
        cases = [
            ([{"absent": {}}], True), ([{"a": {"on": 0}}], True), ([{"a": None}], True),
            ([{"a": {"on": 1, "x": 1}}], True), ([{"p": {"on": 1}}, {"p": None}], True), ([{"p": {"on": 0}}], False),
        ]
        for commits, fails in cases:
            with self.subTest(commits):
                self.setUp()
                self.write(a={"on": 1})
                strict, plain, reader = self.stage(True, s={}), self.stage(t={}), self.stage(True)
                for tx in (strict, plain, reader):
                    tx.savepoint("p")
                    tx.find("on", 1)
                    tx.get("absent")
                    tx.put("scratch", {})
                    tx.rollback_to("p")
                for docs in commits:
                    self.write(**docs)
                self.assertRaises(Conflict, strict.commit) if fails else strict.commit()
                plain.commit()
                reader.commit()

    def test_savepoints(self):
        tx = self.stage(a={"n": 1})
        tx.savepoint("s")
        tx.put("a", {"n": 2})
        tx.savepoint("s")
        tx.savepoint("later")
        for _ in range(2):
            tx.delete("a")
            tx.put("b", {})
            tx.rollback_to("s")
            self.assertEqual((tx.get("a"), tx.get("b")), ({"n": 2}, None))
        self.assertRaises(KeyError, tx.release, "later")
        tx.put("b", {})
        tx.release("s")
        self.assertEqual(tx.get("b"), {})
        tx.rollback_to("s")
        self.write(b={"n": 9})
        tx.commit()
        self.assertEqual((self.stage().get("a"), self.stage().get("b")), ({"n": 1}, {"n": 9}))

    def test_closed(self):
        for end in ("commit", "rollback"):
            tx = self.stage()
            getattr(tx, end)()
            for name, *args in (["commit"], ["rollback"], ["put", "a", {}], ["delete", "a"], ["find", "a", 1], ["savepoint", "s"], ["release", "s"], ["rollback_to", "s"]):
                self.assertRaises(Closed, getattr(tx, name), *args)

    def test_old_documents_are_let_go(self):
        value = Tracked("old")
        watch = weakref.ref(value)
        self.write(a={"v": value}, b={"v": value})
        del value
        old = self.stage()
        self.write(a={"v": "new"}, b=None)
        new = self.stage()
        self.assertEqual(old.get("b"), {"v": "old"})
        old.rollback()
        del old
        gc.collect()
        self.assertIsNone(watch())
        self.assertEqual(new.get("a"), {"v": "new"})

    def test_begin_copies_nothing(self):
        self.store = Store()
        self.write(**{f"k{i}": {} for i in range(2000)})
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        self.store.begin()
        self.assertLess(tracemalloc.get_traced_memory()[1], 15000)
