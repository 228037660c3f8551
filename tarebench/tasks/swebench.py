"""SWE-bench rows, from the Hugging Face hub or a file, as tasks."""

import hashlib
import io
import json
import logging
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, field_validator

from tarebench.core.errors import InputError
from tarebench.core.installed import require
from tarebench.core.json_size import TooManyValuesError, check_values
from tarebench.core.models import digest, validate
from tarebench.core.records import TaskInfo
from tarebench.core.task import Solution, Task
from tarebench.core.text import count
from tarebench.tasks.base import Suite

log = logging.getLogger(__name__)

_ENVIRONMENT = "/opt/miniconda3/envs/testbed"
# What `conda activate` would set, without starting conda for every command.
_PRELUDE = (
    f'export PATH="{_ENVIRONMENT}/bin:/opt/miniconda3/condabin:$PATH" CONDA_PREFIX={_ENVIRONMENT} '
    'CONDA_DEFAULT_ENV=testbed LANG="${LANG:-C.UTF-8}"'
)
_PROMPT = """\
The repository {repo} is checked out in /testbed, with its environment active. Change its source to resolve \
the issue below. Changes to tests and to their configuration are discarded before your work is tested.

<issue>
{issue}
</issue>"""
_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n|\Z)")
_ADDED_IN_5 = ("image", "eval_script", "log_parser", "eval_type")

Difficulty = Literal["easy", "medium", "hard"]
# Verified's annotators estimated how long an engineer would take.
_DIFFICULTY = {"<15 min fix": "easy", "15 min - 1 hour": "medium", "1-4 hours": "hard", ">4 hours": "hard"}


class Instance(BaseModel):
    """The columns that define a task. Others are carried along."""

    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    instance_id: str = Field(pattern=r"^\w[\w.-]*$")
    repo: str
    version: str
    problem_statement: str = Field(min_length=1)
    patch: str
    test_patch: str
    # With no test to turn, the official code calls any patch resolved.
    FAIL_TO_PASS: list[str] = Field(min_length=1)
    PASS_TO_PASS: list[str]
    image: str
    eval_script: str
    log_parser: str
    eval_type: str = Field(pattern="^(pass_and_fail|fail_only)$")

    @field_validator("FAIL_TO_PASS", "PASS_TO_PASS", mode="before")
    @classmethod
    def _unpack(cls, tests: Any) -> Any:
        return _parse(tests) if isinstance(tests, str) else tests


class SweBenchSuite(Suite):
    """A suite of SWE-bench instances."""

    dataset: str = "SWE-bench/SWE-bench_Lite"
    split: str = "test"
    revision: str = "main"
    size: int = Field(default=300, ge=1)
    """How many rows the hub's data set has, so that a plan needs no download."""
    difficulty: tuple[Difficulty, ...] = ()
    """The levels to keep, or none for all. Only Verified's rows state one."""
    size_by_difficulty: dict[Difficulty, int] = Field(default_factory=dict)
    exclude: tuple[str, ...] = ()
    """Instances to leave out, such as one that cannot be graded."""
    never_run: bool = False
    """No instance has been graded with tarebench, even on a stand-in image. Users are warned."""

    _source: dict[str, str] = PrivateAttr(default_factory=dict)
    _warned: bool = PrivateAttr(default=False)

    @field_validator("difficulty", "exclude", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else () if value is None else value

    def read(self) -> list[Task]:
        self._warn()
        files, source = ([self.path.expanduser()], {}) if self.path else self._download()
        content = hashlib.sha256()
        rows: list[tuple[str, Any]] = []
        for file in files:
            try:
                data = file.read_bytes()
            except OSError as error:
                raise InputError(f"suite.path: {file} cannot be read: {error.strerror}.") from None
            content.update(data)
            rows += _rows(file, data)
        self._source = source | {"sha256": content.hexdigest()}
        tasks = [_task(row, where) for where, row in rows if self._keeps(row, where)]
        if rows and not tasks:
            raise InputError(
                f"suite.difficulty and suite.exclude leave none of the {count(len(rows), 'row')}."
            )
        return tasks

    def source(self) -> dict[str, str]:
        return self._source

    def outline(self) -> list[TaskInfo]:
        if self.path:
            return super().outline()
        self._warn()
        if not self.difficulty:
            size = self.size - len(set(self.exclude))
        elif set(self.difficulty) <= set(self.size_by_difficulty):
            size = sum(self.size_by_difficulty[level] for level in set(self.difficulty))
        else:
            raise InputError(f"suite.difficulty: {self.name} states none. Use suite=swebench_verified.")
        names = sorted(set(self.only)) or [f"task-{number}" for number in range(1, size + 1)]
        return [TaskInfo(id=name, digest="") for name in names[: self.limit]]

    def _keeps(self, row: Any, where: str) -> bool:
        if not isinstance(row, dict):
            return True
        name, level = row.get("instance_id"), _DIFFICULTY.get(str(row.get("difficulty")))
        if self.difficulty and not level:
            raise InputError(
                f"suite.difficulty: {where} states no difficulty as SWE-bench Verified does. "
                "Use the rows of suite=swebench_verified."
            )
        if name in self.exclude:
            reason = "suite.exclude names it too"
        elif self.difficulty and level not in self.difficulty:
            reason = f"it is {level}, which suite.difficulty leaves out"
        else:
            return True
        if name in self.only:
            raise InputError(f"suite.only names {name!r}, but {reason}.")
        return False

    def _warn(self) -> None:
        if self.never_run and not self._warned:
            self._warned = True
            log.warning(
                "%s has never been run with tarebench. Before you spend money, see that its tasks can be "
                "graded here: tarebench run +experiment=grader_controls suite=%s",
                self.name,
                self.name,
            )

    def _download(self) -> tuple[list[Path], dict[str, str]]:
        require("huggingface_hub", "swebench")
        from huggingface_hub import snapshot_download

        patterns = [f"{folder}{self.split}{rest}.parquet" for folder in ("", "data/") for rest in ("", "-*")]
        try:
            folder = Path(
                snapshot_download(
                    self.dataset, repo_type="dataset", revision=self.revision, allow_patterns=patterns
                )
            )
        except Exception as error:  # The hub's client raises its own errors and those of its HTTP library.
            reason = next(iter(str(error).splitlines()), type(error).__name__)
            raise InputError(
                f"{self.dataset} at {self.revision} could not be fetched from the hub: {reason}\n"
                "To use a local copy, set suite.path to a .jsonl, .json or .parquet file of its rows."
            ) from None
        if not (files := sorted(file for pattern in patterns for file in folder.glob(pattern))):
            raise InputError(f"{self.dataset} has no Parquet file for suite.split={self.split}.")
        return files, {"dataset": self.dataset, "split": self.split, "revision": folder.name}


def _parse(text: str | bytes) -> Any:
    check_values(text)
    return json.loads(text)


def _rows(file: Path, data: bytes) -> Iterator[tuple[str, Any]]:
    """Each row, and how to name its place in an error."""
    kind, where = file.suffix.lower(), str(file)
    try:
        if kind == ".jsonl":
            for number, line in enumerate(_LINE.finditer(data.removeprefix(b"\xef\xbb\xbf")), 1):
                where = f"{file}, line {number}"
                if line[0].strip():
                    yield where, _parse(line[0].rstrip())
            return
        if kind == ".json":
            table = _parse(data)
        elif kind == ".parquet":
            require("pyarrow", "swebench")
            from pyarrow.parquet import ParquetFile

            # Through JSON, to turn dates into the text that the other formats hold.
            table = json.loads(json.dumps(ParquetFile(io.BytesIO(data)).read().to_pylist(), default=str))
        else:
            raise InputError(f"suite.path: {file} is not a .jsonl, .json or .parquet file.")
    except TooManyValuesError as error:
        raise InputError(f"{where} is {error}.") from None
    except (ValueError, OSError, RecursionError) as error:
        hint = " A file with one row on each line should end in .jsonl." if kind == ".json" else ""
        raise InputError(f"{where} is not valid {kind[1:]}: {error}.{hint}") from None
    table = table if isinstance(table, list) else [table]
    yield from ((f"{file}, row {number}", row) for number, row in enumerate(table, 1))


def _task(columns: Any, where: str) -> Task:
    if not isinstance(columns, dict) or "problem_statement" not in columns:
        raise InputError(f"{where} is not a SWE-bench row, an object with a problem_statement.")
    if missing := [name for name in _ADDED_IN_5 if not columns.get(name)]:
        raise InputError(
            f"{where} has no {', '.join(missing)}, so it is older than swebench 5. Use the present rows of "
            "the hub: leave suite.path and suite.revision unset, or download them again."
        )
    row = validate(Instance, columns, where)
    return Task(
        id=row.instance_id,
        prompt=_PROMPT.format(repo=row.repo, issue=row.problem_statement.strip()),
        category=row.repo,
        digest=digest([row.model_dump(), _PROMPT]),
        image=row.image,
        workdir="/testbed",
        prelude=_PRELUDE if "conda activate" in row.eval_script else "",
        answers=columns | row.model_dump(),
        solution=_solution(row),
    )


def _solution(row: Instance) -> Solution:
    tests = re.search(r"Start Test Output.*\n((?:.*\n)+?).*End Test Output", row.eval_script)
    return Solution(
        # As in the grader, `patch` gets what git refuses.
        script=f"fix={shlex.quote(row.patch)}\n"
        'printf %s "$fix" | git apply --whitespace=nowarn - ||\n'
        '  printf %s "$fix" | patch --batch --forward --fuzz=5 -p1 --no-backup-if-mismatch -r -',
        files=tuple(re.findall(r"^--- a/([^\t\n]+)", row.patch, re.M)),
        test_command=f"timeout 20 bash -c {shlex.quote(tests[1].strip())}" if tests else None,
    )
