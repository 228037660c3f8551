class Disk:
    """The storage interface, with an in-memory implementation that never fails.

    On a real device, changes can be read back at once, but when power fails:

    - Of the bytes appended to a file since its last sync(name), any leading part may remain, and it may
      have turned into zero bytes. A truncate since the last sync may be undone.
    - Of the creations, renames and deletions since the last sync_names(), either all or none remain. That
      is independent of the files' bytes.

    A process can also die without a power cut, leaving unsynced changes readable but still at risk.
    On a full disk, append may write a leading part and then raise OSError. Nothing else fails.
    """

    def __init__(self):
        self._files = {}

    def names(self):
        return sorted(self._files)

    def read(self, name):
        return self._files[name]

    def append(self, name, data):
        """Add bytes to a file, creating it if need be."""
        self._files[name] = self._files.get(name, b"") + data

    def truncate(self, name, size):
        self._files[name] = self._files[name][:size]

    def rename(self, old, new):
        """Rename a file, atomically replacing any file of the new name."""
        self._files[new] = self._files.pop(old)

    def delete(self, name):
        del self._files[name]

    def sync(self, name):
        """Make the file's bytes durable."""

    def sync_names(self):
        """Make creations, renames and deletions durable."""
