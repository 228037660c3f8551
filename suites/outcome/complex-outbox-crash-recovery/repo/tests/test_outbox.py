import unittest

from postbox.disk import Disk
from postbox.outbox import Outbox


class OutboxTest(unittest.TestCase):
    def test_reopen(self):
        disk = Disk()
        Outbox(disk).apply(add=["a", "b"])
        Outbox(disk).apply(ack=[1])
        self.assertEqual(Outbox(disk).pending(), {2: "b"})

    def test_ids_survive_compaction(self):
        disk = Disk()
        box = Outbox(disk)
        box.apply(ack=box.apply(add=["a"]))
        box.compact()
        self.assertEqual(Outbox(disk).apply(add=["b"]), [2])
