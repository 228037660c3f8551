from collections import deque

from .errors import Duplicate
from .transaction import Transaction


class Store:
    def __init__(self, unique=()):
        self.unique = tuple(unique)
        self.table = {}
        self.version = 0
        self._log = deque()  # (version, key, before, after)
        self._open = {}

    def begin(self, serializable=False):
        transaction = Transaction(self, serializable)
        self._open[transaction] = self.version
        return transaction

    def changes(self, transaction):
        """Return (key, before, after) of the writes committed since it began, oldest first."""
        return [entry[1:] for entry in self._log if entry[0] > self._open[transaction]]

    def apply(self, writes):
        written = [doc for doc in writes.values() if doc is not None]
        for field in self.unique:
            values = [doc.get(field) for key, doc in self.table.items() if key not in writes]
            for doc in written:
                if doc.get(field) is not None and doc[field] in values:
                    raise Duplicate(field)
                values.append(doc.get(field))
        self.version += 1
        for key, doc in writes.items():
            self._log.append((self.version, key, self.table.pop(key, None), doc))
            if doc is not None:
                self.table[key] = doc

    def end(self, transaction):
        del self._open[transaction]
        oldest = min(self._open.values(), default=self.version)
        while self._log and self._log[0][0] <= oldest:
            self._log.popleft()
