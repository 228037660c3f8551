"""A table's cells as labels, numbers, yes or no, and dates. What could be read in two ways is refused."""

import math
import re
import unicodedata
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from tarebench.core.errors import InputError, suggest
from tarebench.core.text import count

BLANK = frozenset(["", "na", "n/a", "#n/a", "nan", "<na>", "null", "none", "-", "–", "—"])
YES = frozenset(["true", "t", "yes", "y", "wahr", "vrai", "verdadero", "ja", "oui", "✓", "✔", "✅"])
NO = frozenset(["false", "f", "no", "n", "falsch", "faux", "falso", "nein", "non", "✗", "✘", "❌"])

_DOLLARS = re.compile(r"us\$|\$|usd", re.I)
_FULL_WIDTH = re.compile("[\uff01-\uff5e]")
_SPACED = re.compile(r"(?<=\d)[\s'’_](?=\d{3}(?!\d))")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(([1-9]\d{{0,2}}(\{group}\d{{2,3}})*\{group}\d{{3}}|\d+)(\{mark}\d*)?|\{mark}\d+)(e[+-]?\d+)?",
        re.I,
    )
    for mark, group in (".,", ",.")
}
_DAY_AND_MONTH = r"^(\d{1,2})([/.-])(\d{1,2})\2\d{2}"


def _label(cell: Any) -> str:
    """A whole number is one label, whether or not a spreadsheet or pandas has made a float of it."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return unicodedata.normalize("NFC", str(cell)).strip()


def _readings(text: str, whole: bool) -> dict[str, float]:
    """The value under each decimal mark that makes a number of the text."""
    text = unicodedata.normalize("NFKC", text) if _FULL_WIDTH.search(text) else text
    text = _SPACED.sub("", _DOLLARS.sub("", text).replace("−", "-")).strip()
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1].strip()}"
    found = {
        mark: float(text.replace("," if mark == "." else ".", "").replace(",", "."))
        for mark, pattern in _NUMBER.items()
        if pattern.fullmatch(text)
    }
    return (whole and {mark: value for mark, value in found.items() if value.is_integer()}) or found


@dataclass
class Table:
    """The columns that were found, by field. A field that is absent reads as empty cells."""

    name: str
    unit: str
    index: "pd.Index[Any]"
    """The line or row numbers that the user would look for."""
    fields: "dict[str, pd.Series[Any]]"
    header: list[str]
    chosen: frozenset[str]
    """The fields whose column the user named."""
    decimal: str | None
    points: bool
    """Whether the format makes 1.234 a decimal fraction, unless the column shows otherwise."""
    notes: list[str] = field(default_factory=list)
    lacking: dict[str, str] = field(default_factory=dict)
    """For each field whose column the user named and this table lacks, the error to give."""

    def __contains__(self, key: str) -> bool:
        return key in self.fields

    def require(self, *keys: str) -> None:
        for key in keys:
            if key not in self:
                raise InputError(
                    f"{self.name} has no column for {key}. Name it with --column {key}=COLUMN. "
                    + suggest(key, [cell[:40] for cell in self.header])
                )

    def refuse(self, key: str, bad: "pd.Series[Any]", problem: str) -> None:
        """Name the first cell that is `bad`, if any is."""
        if bad.any():
            self._fail(key, bad.idxmax(), problem)

    def _fail(self, key: str, row: Any, problem: str) -> NoReturn:
        cell = self.labels(key)[row][:40]
        column = self.fields[key].name if key in self else key
        shown = repr(cell) if cell else "empty"
        raise InputError(f"{self.name}, {self.unit} {row}: {column} is {shown}, {problem}")

    def labels(self, key: str) -> "pd.Series[Any]":
        if key not in self:
            return pd.Series("", self.index, dtype=object)
        cells = self.fields[key]
        return pd.Series(list(map(_label, cells.where(cells.notna(), ""))), self.index, dtype=object)

    def words(self, key: str) -> "pd.Series[Any]":
        """Labels in lower case with underscores, and empty where they stand for no value."""
        return _each(
            self.labels(key).str.casefold(),
            lambda text: "" if text in BLANK else re.sub(r"[\s-]+", "_", text),
        )

    def flags(self, key: str) -> "pd.Series[float]":
        """1 for yes, 0 for no and NaN for an empty cell."""
        words = self.words(key)
        values = _each(words, flag).astype(float)
        self.refuse(key, values.isna() & (words != ""), "which is not true, false or empty.")
        return values

    def numbers(self, key: str, whole: bool = False) -> "pd.Series[float]":
        """NaN for an empty cell. In a column of `whole` numbers, 1,234 cannot be a fraction."""
        if key not in self:
            return pd.Series(np.nan, self.index)
        texts = self.labels(key)
        written = self.fields[key].map(lambda cell: isinstance(cell, str))
        filled = ~texts.str.casefold().isin(BLANK)
        values = pd.to_numeric(texts[filled & ~written], errors="coerce").reindex(self.index).astype(float)
        if (filled & written).any():
            values = values.fillna(self._parse(key, texts[filled & written], whole))
        other = "Give dollars." if texts.str.contains("[€£¥₹]").any() else "Leave an unknown value empty."
        self.refuse(key, filled & ~np.isfinite(values), f"which is not a number. {other}")
        return values

    def without_zeros(self, costs: "pd.Series[float]", worked: "pd.Series[bool]") -> "pd.Series[float]":
        """Tools write 0 for a model whose price they lack, so a 0 in a row that shows work is unknown."""
        if (zero := (costs == 0) & worked).any():
            self.notes.append(
                f"{self.name}: a cost of 0 beside tokens or turns was read as unknown, "
                f"in {count(int(zero.sum()), 'row')}."
            )
        return costs.mask(zero)

    def _parse(self, key: str, texts: "pd.Series[Any]", whole: bool) -> "pd.Series[float]":
        readings = {text: _readings(text, whole) for text in texts.unique()}
        proofs: dict[str, str] = {}
        for text, found in readings.items():
            if len(found) == 1:
                proofs.setdefault(next(iter(found)), text)
        mark = self.decimal or next(iter(proofs), None)
        for text, found in readings.items():
            if mark and found and mark not in found:
                why = "--decimal" if self.decimal else repr(proofs[mark])
                self.refuse(key, texts == text, f"but {why} has {mark!r} as its decimal mark. Use one mark.")
            usual = self.points and (whole or "," not in text)
            if not mark and len(set(found.values())) > 1 and not usual:
                either = f"{found['.']:g} or {found[',']:g}"
                self.refuse(key, texts == text, f"which could be {either}. Give --decimal . or --decimal ,")
        return texts.map({t: found.get(mark or ".", math.nan) for t, found in readings.items()}).astype(float)

    def dates(self, key: str) -> "pd.Series[Any]":
        """Moments in UTC, and NaT for an empty cell."""
        texts = self.labels(key).where(self.words(key) != "")
        parts = texts.str.extract(_DAY_AND_MONTH)
        first, second = parts[0].astype(float), parts[2].astype(float)
        day_first, month_first = bool(((first > 12) | (parts[1] == ".")).any()), (second > 12).any()
        if day_first == month_first:
            problem = "and the order of day and month is unclear. Write dates as 2026-10-03."
            self.refuse(key, first.notna() & (first != second), problem)
        with warnings.catch_warnings(action="ignore"):
            moments = pd.to_datetime(texts.where(first.isna()), format="mixed", errors="coerce", utc=True)
            moments = moments.dt.as_unit("us").fillna(
                pd.to_datetime(
                    texts.where(first.notna()), format="mixed", errors="coerce", utc=True, dayfirst=day_first
                ).dt.as_unit("us")
            )
        # A spreadsheet's count of days, then Unix time in seconds and in milliseconds.
        for digits, seconds, start in ((5, 86400, -25569), (10, 1, 0), (13, 0.001, 0)):
            counts = texts.where(texts.str.fullmatch(rf"\d{{{digits}}}(\.\d+)?", na=False)).astype(float)
            counted = pd.to_datetime(
                ((counts + start) * seconds).round(), unit="s", utc=True, errors="coerce"
            )
            moments = moments.mask(counts.notna(), counted)
        bad = texts.notna() & ~moments.dt.year.between(2000, 2999)
        self.refuse(key, bad, "which is not a date. Write dates as 2026-10-03.")
        return moments


def folded(name: str) -> str:
    """Names that differ only in case, or in the width of their letters, fold alike."""
    return unicodedata.normalize("NFKC", name).casefold()


def flag(word: str) -> float:
    if number := re.fullmatch(r"([01])([.,]0+)?(e\+?0+)?", word):
        return float(number[1])
    return 1.0 if word in YES else 0.0 if word in NO else math.nan


def _each(texts: "pd.Series[Any]", convert: Callable[[str], Any]) -> "pd.Series[Any]":
    return texts.map({text: convert(text) for text in texts.unique()}).astype(object)
