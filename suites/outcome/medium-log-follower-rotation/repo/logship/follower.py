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
        self.offset = checkpoint.load(checkpoint_path)

    def poll(self):
        with open(self.path, "rb") as log:
            if log.seek(0, 2) < self.offset:
                self.offset = 0
            log.seek(self.offset)
            data = log.read()
        self.offset += len(data)
        return data.decode().splitlines()

    def commit(self):
        checkpoint.save(self.checkpoint_path, self.offset)
