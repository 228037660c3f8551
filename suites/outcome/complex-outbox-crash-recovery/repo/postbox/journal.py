import json

NAME = "journal"


class Corrupt(Exception):
    pass


class Journal:
    def __init__(self, disk):
        self._disk = disk

    def load(self):
        if NAME not in self._disk.names():
            return []
        return [json.loads(line) for line in self._disk.read(NAME).splitlines()]

    def write(self, record):
        self._disk.append(NAME, json.dumps(record).encode() + b"\n")

    def clear(self):
        if NAME in self._disk.names():
            self._disk.delete(NAME)
