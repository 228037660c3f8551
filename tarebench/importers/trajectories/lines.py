"""Files of JSON lines of any size, read a line at a time."""

from collections.abc import Iterator
from pathlib import Path

from pydantic_core import from_json

from tarebench.core.json_size import check_values
from tarebench.core.models import Json
from tarebench.importers.trajectories.base import Skipped

MAX_LINE_BYTES = 32 << 20
BOM = b"\xef\xbb\xbf"


def records(file: Path, skipped: Skipped) -> Iterator[Json]:
    """Each line's object. The parser refuses nesting deeper than 200."""
    with file.open("rb") as stream:
        while line := stream.readline(MAX_LINE_BYTES + 1):
            if len(line) > MAX_LINE_BYTES:
                skipped["lines over the limits"] += 1
                while line and not line.endswith(b"\n"):
                    line = stream.readline(1 << 20)
            elif not line.isspace():
                try:
                    check_values(line)
                    record = from_json(line.removeprefix(BOM), allow_inf_nan=False, cache_strings="keys")
                except ValueError as error:
                    skipped["lines over the limits" if "limit" in str(error) else "torn lines"] += 1
                    continue
                if isinstance(record, dict):
                    yield record
                else:
                    skipped["unknown lines"] += 1
