"""A folder of uploaded files."""

import re

PARTS = re.compile(r"(.+?)(?: \(([0-9]+)\))?(\.tar\.[gx]z|\.[^.]*|)", re.IGNORECASE | re.DOTALL)


def free_name(name, taken):
    used = {other.casefold() for other in taken}
    stem, counter, extension = PARTS.fullmatch(name).groups()
    number = int(counter or 1)
    while name.casefold() in used:
        number += 1
        name = f"{stem} ({number}){extension}"
    return name


class Folder:
    def __init__(self):
        self.files = {}

    def store(self, name, content):
        """Store a file and return the name that it was given."""
        name = free_name(name, self.files)
        self.files[name] = content
        return name
