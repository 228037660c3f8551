from copy import deepcopy
from functools import wraps

from .errors import Closed, Conflict


def _matches(doc, field, value):
    return doc is not None and field in doc and doc[field] == value


def _while_open(method):
    @wraps(method)
    def checked(self, *args, **kwargs):
        if self._store is None:
            raise Closed
        return method(self, *args, **kwargs)

    return checked


class Transaction:
    def __init__(self, store, serializable):
        self._store = store
        self._serializable = serializable
        self._writes = {}  # None marks a deletion
        self._reads = set()
        self._searches = []
        self._savepoints = []

    def _overlay(self):
        return {key: before for key, before, _ in reversed(self._store.changes(self))} | self._writes

    def _see(self, key):
        return self._overlay().get(key, self._store.table.get(key))

    @_while_open
    def get(self, key):
        self._reads.add(key)
        return deepcopy(self._see(key))

    @_while_open
    def find(self, field, value):
        self._searches.append((field, deepcopy(value)))
        return sorted(k for k, doc in (self._store.table | self._overlay()).items() if _matches(doc, field, value))

    @_while_open
    def put(self, key, doc):
        self._writes[key] = deepcopy(doc)

    @_while_open
    def delete(self, key):
        if self._see(key) is not None:
            self._writes[key] = None

    @_while_open
    def savepoint(self, name):
        self._savepoints.append((name, dict(self._writes)))

    def _index(self, name):
        return {saved: i for i, (saved, _) in enumerate(self._savepoints)}[name]

    @_while_open
    def rollback_to(self, name):
        del self._savepoints[self._index(name) + 1 :]
        self._writes = dict(self._savepoints[-1][1])

    @_while_open
    def release(self, name):
        del self._savepoints[self._index(name) :]

    @_while_open
    def commit(self):
        try:
            for key, *docs in self._store.changes(self) if self._writes else ():
                seen = key in self._reads or any(_matches(d, *s) for d in docs for s in self._searches)
                if key in self._writes or (self._serializable and seen):
                    raise Conflict(key)
            self._store.apply(self._writes)
        finally:
            self.rollback()

    @_while_open
    def rollback(self):
        self._store.end(self)
        self._store, self._writes, self._savepoints = None, {}, []
