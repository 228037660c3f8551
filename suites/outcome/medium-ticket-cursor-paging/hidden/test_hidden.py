import itertools
import unittest

from ticketlist import store
from ticketlist.paging import list_tickets

TITLES = ["b", "A", "a", "B", "it's: é|?", "", "a", "Z"]
PRIORITIES = [10, None, 0, 2, 2, None, -1]


class Hidden(unittest.TestCase):
    def setUp(self):
        self.db = store.connect()

    def fill(self, count):
        for i in range(1, count + 1):
            store.add(self.db, i, priority=i * 10)

    def test_walk_both_ways(self):
        rows = [(i, TITLES[i % 8], PRIORITIES[i % 7], "ann" if i % 3 else "bo") for i in range(1, 25)]
        for row in rows:
            store.add(self.db, *row)
        for sort, down, owner, limit in itertools.product(("title", "priority"), (False, True), (None, "ann"), (1, 4, 5)):
            keys = {r[0]: r[1].lower() if sort == "title" else r[2] for r in rows if owner in (None, r[3])}
            order = sorted((i for i in keys if keys[i] is not None), key=keys.get, reverse=down)
            order += [i for i in keys if keys[i] is None]
            chunks = [order[i : i + limit] for i in range(0, len(order), limit)]
            args = dict(sort=sort, descending=down, owner=owner, limit=limit)
            page = list_tickets(self.db, **args)
            self.assertEqual((page.ids, page.prev), (chunks[0], None))
            for link, expected in (("next", chunks[1:]), ("prev", chunks[-2::-1])):
                for chunk in expected:
                    self.assertRegex(getattr(page, link), r"^[A-Za-z0-9_=-]+$")
                    page = list_tickets(self.db, cursor=getattr(page, link), **args)
                    self.assertEqual(page.ids, chunk, args)
                self.assertIsNone(getattr(page, link))

    def test_anchor_edited(self):
        self.fill(5)
        cursor = list_tickets(self.db, limit=2).next
        self.db.execute("UPDATE tickets SET priority = 99 WHERE id = 2")
        store.add(self.db, 6, priority=25)
        store.add(self.db, 7, priority=15)
        self.assertEqual(list_tickets(self.db, cursor=cursor).ids, [6, 3, 4, 5, 2])

    def test_links_reflect_deletions(self):
        self.fill(4)
        cursor = list_tickets(self.db, limit=2).next
        back = list_tickets(self.db, limit=2, cursor=cursor).prev
        for closed, use, ids in (((1, 2), cursor, [3, 4]), ((3, 4), back, [1, 2]), ((3, 4), cursor, [])):
            self.db = store.connect()
            self.fill(4)
            for i in closed:
                store.close(self.db, i)
            page = list_tickets(self.db, limit=2, cursor=use)
            self.assertEqual((page.ids, page.prev, page.next), (ids, None, None))

    def test_bad_cursors(self):
        self.fill(3)
        cursor = list_tickets(self.db, limit=1).next
        for args in ({"sort": "title"}, {"descending": True}, {"owner": "bo"}):
            with self.assertRaises(ValueError):
                list_tickets(self.db, cursor=cursor, **args)
        for junk in ("!!", "e30=", "W10=", "bnVsbA==", "Nw==", "é"):
            with self.assertRaises(ValueError):
                list_tickets(self.db, cursor=junk)
