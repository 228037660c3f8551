from .journal import Journal


class Outbox:
    def __init__(self, disk):
        self._journal = Journal(disk)
        self._pending = {}
        self._last = 0
        for record in self._journal.load():
            self._play(record)

    def _play(self, record):
        if record[0] == "add":
            _, self._last, message = record
            self._pending[self._last] = message
        elif record[0] == "last":
            self._last = record[1]
        else:
            del self._pending[record[1]]

    def pending(self):
        return dict(self._pending)

    def apply(self, add=(), ack=()):
        ack = list(ack)
        if len(self._pending.keys() & ack) < len(ack):
            raise KeyError("an id is not pending, or is repeated")
        added = [["add", id, message] for id, message in enumerate(add, self._last + 1)]
        records = added + [["ack", id] for id in ack]
        self._journal.write(records, self._snapshot)
        for record in records:
            self._play(record)
        return [record[1] for record in added]

    def _snapshot(self):
        return [["add", *item] for item in self._pending.items()] + [["last", self._last]]

    def compact(self):
        self._journal.replace(self._snapshot())
