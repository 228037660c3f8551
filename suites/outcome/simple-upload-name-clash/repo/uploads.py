"""A folder of uploaded files."""


def free_name(name, taken):
    return name


class Folder:
    def __init__(self):
        self.files = {}

    def store(self, name, content):
        """Store a file and return the name that it was given."""
        name = free_name(name, self.files)
        self.files[name] = content
        return name
