"""Other people's files as text or JSON, within stated limits."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import StringIO
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple

from pydantic_core import from_json

from tarebench.core.errors import InputError
from tarebench.core.json_size import TooManyValuesError, check_values

MAX_FILE_BYTES = 128 << 20
"""Also the limit for one line of JSON lines, whose file may be of any size."""
MAX_LINES = 4_000_000
MAX_NESTING = 200
"""The JSON parser's own limit."""
UTF8 = "utf-8-sig"

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers", ".parquet")
_JSON_LINES = (".jsonl", ".ndjson")


class Document(NamedTuple):
    """A file that is one JSON value."""

    data: Any


Records = Iterator[tuple[int, Any]]
"""JSON values, each with the number of its line or item."""


def read_text(path: Path, encoding: str = UTF8) -> str:
    if path.suffix.lower() in _WORKBOOKS:
        raise InputError(f"{path}: {path.suffix} files are not read. Save the table as CSV, in UTF-8.")
    with _explained(path, encoding), path.open("rb") as file:
        return read_bounded(file, path.stat().st_size, str(path)).decode(encoding)


def read_contents(path: Path, encoding: str = UTF8) -> str | Document | Records:
    """Text, one JSON value, or JSON lines. Those are parsed as they are asked for, so memory stays flat."""
    suffix = path.suffix.lower()
    if suffix in (".csv", ".tsv", *_WORKBOOKS):
        return read_text(path, encoding)
    lines, head = _lines(path, encoding), []
    first: list[str] = []
    for number, line in enumerate(lines, 1):
        head.append(line)
        first += [] if line.isspace() else [line.strip()]
        if len(first) == 2 or number > MAX_LINES:
            break
    start, end = (first[0][0], first[0][-1]) if first else ("", "")
    if (start, end) == ("{", "}"):
        by_line = len(first) == 2 or suffix in _JSON_LINES
    else:
        by_line = start not in ("{", "[") and suffix in (".json", *_JSON_LINES)
    if by_line:
        return _records(chain(head, lines), path)
    # A pipe can be read only once.
    text = read_text(path, encoding) if path.is_file() else _joined(chain(head, lines), path)
    return Document(parse_json(text, str(path))) if start in ("{", "[") else text


def _lines(path: Path, encoding: str) -> Iterator[str]:
    read = [0]
    with _explained(path, encoding, read), path.open(encoding=encoding, newline="") as file:
        while line := file.readline(MAX_FILE_BYTES + 1):
            read[0] += 1
            if len(line) > MAX_FILE_BYTES:
                raise _too_large(f"{path}, line {read[0]}")
            yield line


def _records(lines: Iterator[str], path: Path) -> Records:
    for number, line in enumerate(lines, 1):
        if number > MAX_LINES:
            raise InputError(f"{path} is over the limit of {MAX_LINES:,} lines.")
        if not line.isspace():
            yield number, parse_json(line.strip(), f"{path}, line {number}")


def _joined(lines: Iterator[str], path: Path) -> str:
    text = StringIO(newline="")
    for line in lines:
        if text.tell() + text.write(line) > MAX_FILE_BYTES:
            raise _too_large(str(path))
    return text.getvalue()


@contextmanager
def _explained(path: Path, encoding: str, lines_read: Sequence[int] = (0,)) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = lines_read[0] + error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}: the text is not in the encoding {error.encoding}. Save it as UTF-8, "
            "or name its encoding, as in --encoding utf-16 or --encoding cp1252."
        ) from None
    except UnicodeError:
        raise InputError(f"{path}: the text is not in the encoding {encoding}.") from None
    except LookupError:
        raise InputError(f"--encoding: there is no text encoding {encoding!r}.") from None


def read_bounded(file: IO[bytes], stated_size: int, where: str) -> bytes:
    """A pipe states no size, so what is read is measured too."""
    if stated_size <= MAX_FILE_BYTES and len(data := file.read(MAX_FILE_BYTES + 1)) <= MAX_FILE_BYTES:
        return data
    raise _too_large(where)


def _too_large(where: str) -> InputError:
    fix = (
        "Convert an Inspect log to .eval. Save a table as JSON lines, or remove columns that are not needed."
    )
    return InputError(f"{where} is over the limit of {MAX_FILE_BYTES >> 20} MiB. {fix}")


def parse_json(text: str | bytes, where: str) -> Any:
    try:
        check_values(text)
        return from_json(text)
    except TooManyValuesError as error:
        raise InputError(f"{where} is {error}. Split it, or remove what is not needed.") from None
    except ValueError as error:
        if "recursion limit" in str(error):
            raise InputError(f"{where}: JSON may be nested at most {MAX_NESTING} deep.") from None
        problem = str(error).replace("at line 1 column", "at column")
        raise InputError(f"{where} is not valid JSON: {problem}.") from None


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), str(path))
