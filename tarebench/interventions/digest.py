"""A short digest in place of a long result, and a tool that brings the original back."""

from pydantic import NonNegativeInt, PrivateAttr

from tarebench.core.models import Json, digest
from tarebench.interventions.base import OutputCutter
from tarebench.interventions.commands import ERROR, Sort, sorts

_EXPAND = {
    "name": "expand",
    "description": "Get the whole of a tool result that was shortened. Pass the handle from its notice.",
    "input_schema": {"type": "object", "properties": {"handle": {"type": "string"}}, "required": ["handle"]},
}


class Digest(OutputCutter):
    head: NonNegativeInt = 5
    tail: NonNegativeInt = 5
    errors: NonNegativeInt = 10
    """Lines kept: at each end, and of those between that report an error."""
    verbatim: tuple[Sort, ...] = ("search", "read")
    """Sorts of output that are left whole."""

    _originals: dict[str, str] = PrivateAttr(default_factory=dict)

    def cut(self, text: str, call: Json) -> str:
        lines = text.split("\n")
        end = len(lines) - self.tail
        if end <= self.head or sorts(call) & set(self.verbatim):
            return text
        errors = [line for line in lines[self.head : end] if ERROR.search(line)][: self.errors]
        handle = digest(text)[:8]
        notice = (
            f"[{end - self.head - len(errors)} lines left out. To see all, call expand with handle={handle}]"
        )
        short = "\n".join([*lines[: self.head], notice, *errors, *lines[end:]])
        if len(short) >= len(text) or self._originals.setdefault(handle, text) != text:
            return text
        return short

    def tools(self) -> list[Json]:
        return [_EXPAND]

    def answer(self, name: str, arguments: Json) -> str:
        return self._originals.get(str(arguments.get("handle")), "No result has that handle.")
