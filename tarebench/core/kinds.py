"""The registry that finds the class for a `kind` named in YAML."""

from importlib.metadata import EntryPoint, entry_points
from typing import Generic, TypeVar

from tarebench.core.errors import InputError, suggest
from tarebench.core.models import Frozen, Json, validate

Spec = Json
"""A `kind` and that kind's settings, as written in YAML."""


class Kind(Frozen):
    """A pluggable part. Its fields are its settings; what changes as it works is private."""

    kind: str

    def check(self) -> None:
        """Raise an InputError if this machine lacks something needed to run. Called before any spend."""

    def versions(self) -> dict[str, str]:
        """Versions and hashes, beyond the settings, that could change a result."""
        return {}


K = TypeVar("K", bound=Kind)


class Kinds(Generic[K]):
    """The shipped kinds of one part, extended by the entry point group `tarebench.<group>`.

    >>> INTERVENTIONS.build({"kind": "truncate", "head": 400})
    """

    def __init__(self, group: str, **shipped: str) -> None:
        self.group = f"tarebench.{group}"
        self._table = {kind: EntryPoint(kind, target, self.group) for kind, target in shipped.items()}

    def model(self, kind: str, where: str = "") -> type[K]:
        """The class that a kind names."""
        if kind not in self._table:
            self._table = {point.name: point for point in entry_points(group=self.group)} | self._table
        if kind not in self._table:
            raise InputError(f"{where or self.group}: unknown kind {kind!r}. {suggest(kind, self._table)}")
        found: type[K] = self._table[kind].load()
        return found

    def build(self, spec: Spec, where: str = "") -> K:
        return validate(self.model(str(spec.get("kind")), where), spec, where or self.group)
