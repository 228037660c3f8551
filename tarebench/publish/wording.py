"""The sentences of a summary. Another release may word them otherwise, but none may misstate a figure."""

import re
from collections.abc import Iterator

from tarebench.core.models import Json

_PROSE = {"assumed", "label", "labels", "method", "notes", "reason", "title", "verdict", "warnings"}
_NUMBER = re.compile(r"(?<![\w.])[-+]?\$?\d(?:[\d,]*\d)?(?:\.\d+)?")
_READING = re.compile(
    r"\b(?:saves|cheaper|dearer|(?:non.)?inferior|inconclusive|not.attributable|pass(?:es)?|fails?|undecided"
    r"|adopt(?:ed)?|reject(?:ed)?|trade.off|fewer)\b"
)
_LABELS = ("simulated", "exploratory", "incomplete")


def without_prose(value: object) -> object:
    """A summary with its sentences blanked. An arm or a cell may have the name of one, and stays."""
    if isinstance(value, list):
        return [without_prose(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        name: "text" if name in _PROSE and _is_text(item) else without_prose(item)
        for name, item in value.items()
    }


def _is_text(value: object) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
    return all(isinstance(item, str) for item in items)


def misstatements(verdict: str, summary: Json) -> Iterator[str]:
    """What a stored `verdict` says that the recomputed `summary` does not bear out."""
    ours = summary["verdict"].splitlines()
    if ours and not verdict.strip():
        yield "verdict is blank"
    for label in _LABELS if "contrasts" in summary else ():
        if label in summary["verdict"].lower() and label not in verdict.lower():
            yield f"verdict does not say that the run is {label}"
    for line in (line for line in verdict.splitlines() if line not in ours):
        if alike := [each for each in ours if _frame(each) == _frame(line)]:
            yield f"verdict says {line!r}, but the rows give {alike[0]!r}"
        elif claim := next(_unfounded(line, summary), None):
            yield f"verdict says {claim!r} in {line!r}, which the rows do not give"


def _frame(line: str) -> str:
    return _READING.sub("#", _NUMBER.sub("#", line))


def _unfounded(line: str, summary: Json) -> Iterator[str]:
    """Each reading and number of a line that is in neither our verdict nor the figures that it speaks of."""
    ours, contrasts = summary["verdict"].splitlines(), summary.get("contrasts") or []
    if named := [each for each in contrasts if _names(line, each)]:
        arms = {name: summary["arms"][name] for each in named for name in (each["arm"], each["control"])}
        ours = [text for text in ours if any(_names(text, each) for each in named)]
        summary = summary | {"contrasts": named, "arms": arms}
    values = [*ours, *_values(without_prose(summary))]
    text = "\n".join(value for value in values if isinstance(value, str))
    readings = {_stem(word) for word in _READING.findall(text)}
    yield from (word for word in _READING.findall(line.lower()) if _stem(word) not in readings)
    figures = [float(value) for value in values if not isinstance(value, str)]
    shown = [form for value in figures for form in (value, value * 100, (value - 1) * 100)]
    shown += map(_number, _NUMBER.findall(text))
    for word in _NUMBER.findall(line.replace("−", "-")):
        number, rounding = _number(word), 0.5 / 10 ** len(word.partition(".")[2]) + 1e-9
        if not any(abs(number - (each if word[0] in "+-" else abs(each))) <= rounding for each in shown):
            yield word


def _names(line: str, contrast: Json) -> bool:
    names = (contrast.get("arm"), contrast.get("control"))
    return all(name and re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", line) for name in names)


def _values(value: object, name: str = "") -> Iterator[str | float]:
    """Every number and word of a summary. A flag that is set gives its name, such as `saves`."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _values(item, key)
    elif isinstance(value, list):
        yield len(value)
        for item in value:
            yield from _values(item)
    elif value is True:
        yield name
    elif isinstance(value, str | int | float) and value is not False:
        yield value


def _stem(word: str) -> str:
    return re.sub(r"[\W_]", "", word)[:4]


def _number(word: str) -> float:
    return float(re.sub("[$,]", "", word))
