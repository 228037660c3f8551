import os

from . import checkpoint


class Follower:
    """Follows a UTF-8 log. No file is held open between polls.

    poll() returns the complete lines that no earlier poll returned, oldest first, without their
    "\\n" or "\\r\\n". Nothing else ends a line. Invalid bytes become U+FFFD. A log that does not
    exist has no lines yet.

    Rotation renames app.log.1 to app.log.2 (and so on upwards), then app.log to app.log.1; the new
    app.log appears later. It may happen several times between polls. The rest of the file that we
    were reading is shipped, then every newer file. A rotated file is finished, so its last line
    counts even without a newline. Files that were rotated before the very first poll are not shipped.
    The file that we were reading is not deleted before we finish it.

    A log that has become shorter than our position was truncated, and is read from its start.

    commit() records the progress. A new Follower resumes from the last commit, whatever rotation
    took place meanwhile.
    """

    def __init__(self, path, checkpoint_path):
        self.path = str(path)
        self.checkpoint_path = checkpoint_path
        self.inode, self.offset = checkpoint.load(checkpoint_path)
        self._started = self.inode is not None

    def _unread(self):
        """Return the paths to read, oldest first."""
        rotated = []
        while os.path.exists(name := f"{self.path}.{len(rotated) + 1}"):
            rotated.append(name)
        paths = rotated[::-1] + ([self.path] if os.path.exists(self.path) else [])
        if not self._started and rotated and self.path not in paths and not self.offset:
            # The newest skipped file marks where the next log will follow on.
            status = os.stat(rotated[0])
            self.inode, self.offset = status.st_ino, status.st_size
        elif not self._started and not paths:
            self.inode = -1  # older than any file
        self._started = True
        if self.inode is None:
            return paths[-1:]
        inodes = [os.stat(path).st_ino for path in paths]
        return paths[inodes.index(self.inode) :] if self.inode in inodes else paths

    def poll(self):
        lines = []
        for path in self._unread():
            with open(path, "rb") as log:
                status = os.fstat(log.fileno())
                if self.inode not in (None, status.st_ino) or status.st_size < self.offset:
                    self.offset = 0
                self.inode = status.st_ino
                log.seek(self.offset)
                data = log.read()
            *whole, rest = data.split(b"\n")
            lines += [line.removesuffix(b"\r") for line in whole]
            self.offset += len(data)
            if path == self.path:
                self.offset -= len(rest)
            elif rest:
                lines.append(rest)
        return [line.decode(errors="replace") for line in lines]

    def commit(self):
        checkpoint.save(self.checkpoint_path, self.inode, self.offset)
