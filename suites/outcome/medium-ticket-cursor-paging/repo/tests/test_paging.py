import unittest

from ticketlist import store
from ticketlist.paging import list_tickets


class PagingTest(unittest.TestCase):
    def setUp(self):
        self.db = store.connect()
        for i in range(1, 6):
            store.add(self.db, i, priority=i)

    def test_descending(self):
        self.assertEqual(list_tickets(self.db, descending=True).ids, [5, 4, 3, 2, 1])

    def test_close_between_pages(self):
        first = list_tickets(self.db, limit=2)
        store.close(self.db, 1)
        self.assertEqual(list_tickets(self.db, limit=2, cursor=first.next).ids, [3, 4])
