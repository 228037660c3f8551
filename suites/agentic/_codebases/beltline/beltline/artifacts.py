"""Files that builds leave behind."""

import shutil
from pathlib import Path


class Store:
    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)

    def save(self, build, name, data):
        path = self.root / str(build) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)

    def read(self, build, name):
        return (self.root / str(build) / name).read_bytes()

    def pin(self, build):
        (self.root / str(build) / ".pinned").touch()

    def delete(self, build):
        shutil.rmtree(self.root / str(build))

    def prune(self, keep):
        """Delete old builds, and return their names."""
        names = sorted(path.name for path in self.root.iterdir())[:-keep]
        for name in names:
            self.delete(name)
        return names
