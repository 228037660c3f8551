from collections.abc import Callable
from typing import NamedTuple


class Rule(NamedTuple):
    function: Callable
    version: int = 1


class BuildError(Exception):
    def __init__(self, target):
        super().__init__(target)
        self.target = target


class CycleError(Exception):
    def __init__(self, path):
        super().__init__(" -> ".join(path))
        self.path = path
