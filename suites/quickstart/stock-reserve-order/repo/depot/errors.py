class Shortage(Exception):
    """`missing` maps each short SKU to the number of units lacking."""

    def __init__(self, missing):
        super().__init__("short of " + ", ".join(sorted(missing)))
        self.missing = missing
