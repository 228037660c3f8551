"""A journal is a run of frames, each a checksummed header and a JSON list of records.

The first frame is put in place by a rename, so it cannot be torn.
"""

import json
import struct
import zlib

OLD, NAME, DRAFT = "journal", "frames", "draft"
HEADER = struct.Struct(">III")


class Corrupt(Exception):
    pass


def _frame(records):
    body = json.dumps(records).encode()
    head = struct.pack(">II", len(body), zlib.crc32(body))
    return head + struct.pack(">I", zlib.crc32(head)) + body


def _frames(data):
    """Return the records, and the size of the intact part."""
    records, at = [], 0
    while len(data) - at >= HEADER.size and data[at:].strip(b"\0"):
        size, body_sum, head_sum = HEADER.unpack_from(data, at)
        if zlib.crc32(data[at : at + 8]) != head_sum:
            raise Corrupt(f"bad header at byte {at}")
        body = data[at + HEADER.size : at + HEADER.size + size]
        if len(body) < size:
            break
        if zlib.crc32(body) != body_sum:
            raise Corrupt(f"bad frame at byte {at}")
        records += json.loads(body)
        at += HEADER.size + size
    if not at:
        raise Corrupt("the first frame is missing")
    return records, at


class Journal:
    def __init__(self, disk):
        self._disk = disk
        self._size = None  # None until a file of frames exists

    def load(self):
        names, records = self._disk.names(), []
        if NAME in names:
            records, self._size = _frames(self._disk.read(NAME))
            self._trim()
        elif OLD in names:
            records = [json.loads(line) for line in self._disk.read(OLD).split(b"\n")[:-1]]
            self._disk.sync(OLD)
        self._disk.sync_names()
        return records

    def _trim(self):
        self._disk.truncate(NAME, self._size)
        self._disk.sync(NAME)

    def write(self, records, snapshot):
        """Add records as one unit. snapshot() gives the records of the state before them."""
        if self._size is None:
            self.replace(snapshot())
        data = _frame(records)
        try:
            self._disk.append(NAME, data)
            self._size += len(data)
        finally:
            self._trim()

    def _drop(self, name):
        if name in self._disk.names():
            self._disk.delete(name)

    def replace(self, records):
        data = _frame(records)
        self._drop(DRAFT)
        try:
            self._disk.append(DRAFT, data)
        except OSError:
            self._drop(DRAFT)
            raise
        self._disk.sync(DRAFT)
        self._disk.rename(DRAFT, NAME)
        self._drop(OLD)
        self._disk.sync_names()
        self._size = len(data)
