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
        else:
            del self._pending[record[1]]

    def pending(self):
        return dict(self._pending)

    def apply(self, add=(), ack=()):
        added = [["add", id, message] for id, message in enumerate(add, self._last + 1)]
        for record in added + [["ack", id] for id in ack]:
            self._play(record)
            self._journal.write(record)
        return [record[1] for record in added]

    def compact(self):
        self._journal.clear()
        for id, message in self._pending.items():
            self._journal.write(["add", id, message])
