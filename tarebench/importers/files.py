"""Other people's files as text or JSON, within stated limits."""

from pathlib import Path
from typing import IO, Any

from pydantic_core import from_json

from tarebench.core.errors import InputError
from tarebench.core.json_size import TooManyValuesError, check_values

MAX_FILE_BYTES = 128 << 20
MAX_NESTING = 200
"""The JSON parser's own limit."""
UTF8 = "utf-8-sig"

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers", ".parquet")


def read_text(path: Path, encoding: str = UTF8) -> str:
    if path.suffix.lower() in _WORKBOOKS:
        raise InputError(f"{path}: {path.suffix} files are not read. Save the table as CSV, in UTF-8.")
    try:
        with path.open("rb") as file:
            return read_bounded(file, path.stat().st_size, str(path)).decode(encoding)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}: the text is not in the encoding {error.encoding}. Save it as UTF-8, "
            "or name its encoding, as in --encoding utf-16 or --encoding cp1252."
        ) from None
    except (LookupError, UnicodeError):
        raise InputError(f"--encoding: there is no text encoding {encoding!r}.") from None


def read_bounded(file: IO[bytes], stated_size: int, where: str) -> bytes:
    """A pipe states no size, so what is read is measured too."""
    if stated_size <= MAX_FILE_BYTES and len(data := file.read(MAX_FILE_BYTES + 1)) <= MAX_FILE_BYTES:
        return data
    fix = "Convert an Inspect log to .eval. Split a table, or remove columns that are not needed."
    raise InputError(f"{where} is over the limit of {MAX_FILE_BYTES >> 20} MiB for one file. {fix}")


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
