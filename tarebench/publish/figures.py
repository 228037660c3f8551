"""Figures in Markdown. One that is checked links to its result's summary, with its key as the fragment.

[+17.4%](results/NAME/RUN/summary.json#contrasts.0.cost_per_solved_ratio.value "change")
"""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from tarebench.core.errors import InputError, suggest
from tarebench.core.models import Json

_LINK = re.compile(r'\[([^\[\]]{0,500})\]\(([^\s()#]*summary\.json)#([^\s()]+)(?:\s+"([^"]*)")?\)')
_CODE = re.compile(r"^ *```.*?^ *```|`[^`\n]*`", re.MULTILINE | re.DOTALL)
_NUMBER = re.compile(r"([-+]?)\$?(\d[\d,]*(?:\.(\d+))?) ?(%|points?|×)?")
_SHOWN: dict[str, Callable[[float], float]] = {
    "": lambda value: value,
    "points": lambda value: value * 100,
    "change": lambda value: (value - 1) * 100,
}


class Figure(NamedTuple):
    line: int
    text: str
    summary: Path
    key: str
    unit: str


def pages(root: Path) -> list[Path]:
    return [*root.glob("README.md"), *sorted(root.glob("docs/**/*.md"))]


def cited(page: Path) -> Iterator[Figure]:
    text = page.read_text(encoding="utf-8", errors="replace")
    text = _CODE.sub(lambda code: "\n" * code[0].count("\n"), text)
    line, seen = 1, 0
    for link in _LINK.finditer(text):
        line, seen = line + text.count("\n", seen, link.start()), link.start()
        if "://" not in link[2]:
            target = (page.parent / unquote(link[2])).resolve()
            yield Figure(line, " ".join(link[1].split()).strip("*"), target, unquote(link[3]), link[4] or "")


def look_up(summary: Json, key: str) -> object:
    """The value at a dotted key. A name may itself hold dots."""
    node: object = summary
    while key:
        items = node if isinstance(node, dict) else dict(enumerate(node)) if isinstance(node, list) else {}
        children = {str(name): child for name, child in items.items()}
        if not (names := [name for name in children if f"{key}.".startswith(f"{name}.")]):
            raise InputError(f"the summary has no {key!r}. {suggest(key.partition('.')[0], children)}")
        name = max(names, key=len)
        node, key = children[name], key[len(name) + 1 :]
    return node


def check(figure: Figure, summaries: Mapping[Path, Json]) -> None:
    """A number must be the summary's, rounded to the digits that it is written with."""
    if figure.summary not in summaries:
        raise InputError(f"{figure.text} links to no published result")
    if figure.unit not in _SHOWN:
        raise InputError(f"unknown title {figure.unit!r} on a figure's link. Write points, change or none")
    value = look_up(summaries[figure.summary], figure.key)
    number = _NUMBER.fullmatch(figure.text.replace("−", "-"))
    if number and isinstance(value, int | float):
        sign, digits, decimals, suffix = number.groups("")
        wanted = _SHOWN[figure.unit or ("" if suffix in ("", "×") else "points")](value)
        if abs(float(sign + digits.replace(",", "")) - wanted) <= 0.5 / 10 ** len(decimals) + 1e-9:
            return
        value = f"{wanted:{sign and '+'}.{len(decimals)}f}{suffix if suffix == '%' else ''}"
    elif figure.text.replace("-", " ") == " ".join(re.split(r"[\s_-]", str(value))):
        return
    result = "/".join(figure.summary.parts[-3:-1])
    raise InputError(f"it says {figure.text}, but {figure.key} of {result} is {value}")
