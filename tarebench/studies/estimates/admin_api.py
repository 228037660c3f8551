"""Pages of the usage and cost reports of Anthropic's Admin API, as saved, turned into a bill's rows."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import AwareDatetime, BaseModel, FiniteFloat, NonNegativeInt, ValidationError

from tarebench.core.errors import InputError
from tarebench.core.json_size import check_values
from tarebench.core.models import Json
from tarebench.importers.files import read_text

_SPACE = re.compile(r"\s*")
_OPENING = re.compile(r'[\s\[]*\{\s*("(data|has_more|next_page)"|"type"\s*:\s*"error")')


class _Result(BaseModel):
    model: str | None = None
    workspace_id: str | None = None

    def row(self) -> Json:
        return {"model": self.model, "workspace": self.workspace_id or "default"}


class _Cost(_Result):
    amount: FiniteFloat
    """In cents."""
    currency: str

    def row(self) -> Json:
        return super().row() | {"cost_usd": self.amount / 100, "currency": self.currency}


class _Writes(BaseModel):
    ephemeral_5m_input_tokens: NonNegativeInt
    ephemeral_1h_input_tokens: NonNegativeInt


class _Tokens(_Result):
    uncached_input_tokens: NonNegativeInt
    output_tokens: NonNegativeInt
    cache_read_input_tokens: NonNegativeInt
    cache_creation: _Writes
    api_key_id: str | None = None

    def row(self) -> Json:
        return super().row() | {
            "api_key": self.api_key_id,
            "input": self.uncached_input_tokens,
            "output": self.output_tokens,
            "cache_read": self.cache_read_input_tokens,
            "cache_write_5m": self.cache_creation.ephemeral_5m_input_tokens,
            "cache_write_1h": self.cache_creation.ephemeral_1h_input_tokens,
        }


class _Bucket(BaseModel):
    starting_at: AwareDatetime
    ending_at: AwareDatetime
    results: list[_Cost | _Tokens]


class _Page(BaseModel):
    data: list[_Bucket]
    has_more: bool


def is_report(path: Path, encoding: str) -> bool:
    """Whether `path` holds replies of an API that gives pages. `read_report` checks their shape."""
    if not path.is_file() or path.suffix.lower() in (".csv", ".tsv"):
        return False
    try:
        with path.open(encoding=encoding, errors="replace") as file:
            opening = _OPENING.match(file.read(1000))
    except (OSError, LookupError, UnicodeError):
        return False
    return bool(opening) and bool(re.search('"has_more"|"error"', read_text(path, encoding)))


def read_report(paths: Sequence[Path], encoding: str) -> pd.DataFrame:
    """One report's rows, in dollars or tokens. A bucket that was saved twice counts once."""
    pages = [(path, page) for path in paths for page in _pages(path, encoding)]
    buckets = sorted((each for _, page in pages for each in page.data), key=lambda each: each.starting_at)
    if len({type(result) for bucket in buckets for result in bucket.results}) > 1:
        raise InputError("These are pages of a cost report and of a usage report. Give one report at a time.")
    kept = buckets[:1]
    for before, bucket in pairwise(buckets):
        if bucket.starting_at >= before.ending_at:
            kept.append(bucket)
        elif bucket != before:
            raise InputError(
                f"Two pages give different figures for {bucket.starting_at:%Y-%m-%d %H:%M}. "
                "Give the pages of one query."
            )
    starts = {bucket.starting_at for bucket in kept}
    for path, page in pages:
        if page.has_more and page.data and (end := max(each.ending_at for each in page.data)) not in starts:
            raise InputError(
                f"{path} says has_more, and the page from {end:%Y-%m-%d %H:%M} is missing. "
                "Ask again with page= set to its next_page, and give every page."
            )
    rows = [{"day": each.starting_at.isoformat(), **result.row()} for each in kept for result in each.results]
    if not rows:
        raise InputError(f"{paths[0]} reports no usage and no cost. Check the query's dates and filters.")
    return pd.DataFrame(rows)


def _pages(path: Path, encoding: str) -> Iterator[_Page]:
    for value in _values(path, encoding):
        for page in value if isinstance(value, list) else [value]:
            if isinstance(page, dict) and page.get("type") == "error":
                raise InputError(
                    f"{path} holds the API's error, not a report: {str(page.get('error'))[:200]!r}"
                )
            try:
                yield _Page.model_validate(page)
            except ValidationError as error:
                where = ".".join(str(part) for part in error.errors()[0]["loc"][:4])
                raise InputError(
                    f"{path} is not a page of Anthropic's cost_report or usage_report/messages: "
                    f"{where or 'it'} is missing or has another shape."
                ) from None


def _values(path: Path, encoding: str) -> Iterator[Any]:
    """Replies that were appended to one file need have nothing between them."""
    text, end = read_text(path, encoding).strip(), 0
    try:
        check_values(text)
        while end < len(text):
            value, end = json.JSONDecoder().raw_decode(text, end)
            end += len(next(_SPACE.finditer(text, end))[0])
            yield value
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} cannot be read as JSON: {error}.") from None
