from .errors import Duplicate


class Transaction:
    def __init__(self, store):
        self._store = store
        self._undo = []

    def get(self, key):
        return self._store.table.get(key)

    def find(self, field, value):
        return sorted(k for k, doc in self._store.table.items() if field in doc and doc[field] == value)

    def put(self, key, doc):
        for field in self._store.unique:
            if doc.get(field) is not None and set(self.find(field, doc[field])) - {key}:
                raise Duplicate(field)
        self._undo.append((key, self.get(key)))
        self._store.table[key] = dict(doc)

    def delete(self, key):
        self._undo.append((key, self._store.table.pop(key, None)))

    def commit(self):
        self._undo.clear()

    def rollback(self):
        while self._undo:
            key, doc = self._undo.pop()
            self._store.table.pop(key, None)
            if doc is not None:
                self._store.table[key] = doc
