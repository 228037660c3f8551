"""Files of JSON lines that survive a kill or a full disk in the middle of a write."""

import os
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from tarebench.core.errors import InputError
from tarebench.core.json_size import TooManyValuesError, check_values
from tarebench.core.models import Stored, validate

MAX_ROW_BYTES = 1 << 20

R = TypeVar("R", bound=Stored)


def parse(model: type[R], data: bytes, where: str) -> R:
    try:
        return model.model_validate_json(data)
    except ValidationError:
        try:
            return validate(model, from_json(data), where)
        except ValueError as error:
            raise InputError(f"{where} is damaged: {error}") from None


def read(model: type[R], path: Path) -> R:
    data = path.read_bytes()
    try:
        check_values(data)
    except TooManyValuesError as error:
        raise InputError(f"{path} is {error}.") from None
    return parse(model, data, str(path))


def json_lines(rows: Iterable[BaseModel]) -> bytes:
    return b"".join(row.model_dump_json().encode() + b"\n" for row in rows)


class Rows(Generic[R]):
    """A file of rows. One counts once its newline is written: a torn last line is ignored, then replaced."""

    def __init__(self, path: Path, model: type[R]) -> None:
        self.path = path
        self._model = model
        self._lock = threading.Lock()

    def __iter__(self) -> Iterator[R]:
        if not self.path.exists():
            return
        with self.path.open("rb") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_ROW_BYTES), b""), 1):
                if len(line) == MAX_ROW_BYTES:
                    raise InputError(f"{self.path}, line {number}: a row may hold at most 1 MiB.")
                if line.endswith(b"\n") and line.strip():
                    yield parse(self._model, line, f"{self.path}, line {number}")

    def append(self, row: R) -> None:
        line = row.model_dump_json().encode() + b"\n"
        with self._lock, self.path.open("a+b") as file:
            size = file.tell()
            if size and os.pread(file.fileno(), 1, size - 1) != b"\n":
                start = max(0, size - MAX_ROW_BYTES)
                file.truncate(start + os.pread(file.fileno(), size - start, start).rfind(b"\n") + 1)
            file.write(line)


def write_whole(path: Path, data: bytes, *, private: bool = False) -> None:
    """Replace a file in one step, so that nobody finds half of it. Only its owner reads a `private` one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    draft.touch(0o600 if private else 0o666)
    draft.write_bytes(data)
    draft.replace(path)
