"""Inspect AI's logs: a sample is a task, and an epoch is a repeat."""

import re
import sys
import zlib
from collections.abc import Iterable
from datetime import UTC
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import RootModel

from tarebench.core.endings import Ending, blames_arm
from tarebench.core.errors import InputError
from tarebench.core.models import Json, validate
from tarebench.core.text import count
from tarebench.importers.files import parse_json, read_bounded
from tarebench.importers.logs import Amount, Foreign, Moment, Reading, check_version, names_provider
from tarebench.importers.pricing import Used

# Inspect compresses with Zstandard.
if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_MARKS = {"c": 1, "i": 0, "n": 0, "p": 0.5, "yes": 1, "no": 0, "true": 1, "false": 0, "1": 1, "0": 0}
_LIMITS = {
    "message": Ending.STEP_LIMIT,
    "turn": Ending.STEP_LIMIT,
    "time": Ending.TIME_LIMIT,
    "working": Ending.TIME_LIMIT,
    "token": Ending.COST_LIMIT,
    "cost": Ending.COST_LIMIT,
    "context": Ending.CONTEXT_LIMIT,
}
_CACHED_APART_SINCE = (0, 3, 184)
_HOUR_PRICED_SINCE = (0, 3, 253)


class _InspectUsage(Foreign):
    input_tokens: Amount = 0
    output_tokens: Amount = 0
    input_tokens_cache_read: Amount | None = None
    input_tokens_cache_write: Amount | None = None
    reasoning_tokens: Amount | None = None
    total_tokens: Amount | None = None
    total_cost: Amount | None = None

    def used(self, model: str, spec: "_Spec") -> Used:
        read, written = self.input_tokens_cache_read or 0, self.input_tokens_cache_write or 0
        # Some providers' input held the cached tokens, and some leave reasoning out of the output.
        # Only the total tells which.
        inputs = [self.input_tokens]
        if spec.release < _CACHED_APART_SINCE and self.input_tokens >= read + written:
            inputs.append(self.input_tokens - read - written)
        outputs = [self.output_tokens, self.output_tokens + (self.reasoning_tokens or 0)]
        fitting = (
            each for each in product(inputs, outputs) if sum(each) + read + written == self.total_tokens
        )
        fresh, output = next(fitting, (self.input_tokens, self.output_tokens))
        lifetime = "1h" if spec.caches_for_an_hour(model) else "5m"
        tokens = {"input": fresh, "output": output, "cache_read": read, f"cache_write_{lifetime}": written}
        understated = lifetime == "1h" and written and () < spec.release < _HOUR_PRICED_SINCE
        return Used(model, tokens, None if understated else self.total_cost)


class _Score(Foreign):
    value: Any = None


class _Limit(Foreign):
    type: str


class _Sample(Foreign):
    id: int | str
    epoch: int = 1
    scores: dict[str, _Score] | None = None
    score: _Score | None = None
    """In version 1."""
    model_usage: dict[str, _InspectUsage] | None = None
    total_time: Amount | None = None
    turn_count: Amount | None = None
    limit: str | _Limit | None = None
    error: object = None
    retries: int | None = None
    error_retries: list[Foreign] | None = None

    @property
    def said(self) -> str:
        """The error's text, which begins with its exception's name, as in RateLimitError('...')."""
        return str((self.error.get("message") if isinstance(self.error, dict) else self.error) or "")

    def marks(self) -> Json:
        # With --score-on-error, a sample is scored even after the provider has ended it.
        if names_provider(self.said):
            return {}
        found: Json = {}
        for name, score in (self.scores or ({"score": self.score} if self.score else {})).items():
            value = score.value
            found |= (
                {f"{name}.{k}": v for k, v in value.items()} if isinstance(value, dict) else {name: value}
            )
        return {name: _MARKS.get(v.lower(), v) if isinstance(v, str) else v for name, v in found.items()}

    def ending(self) -> str:
        if limit := self.limit.type if isinstance(self.limit, _Limit) else self.limit:
            return str(_LIMITS.get(limit, f"{limit}_limit"))
        if names_provider(self.said) or (not self.scores and blames_arm(re.split(r"[(:]", self.said)[0])):
            return "provider_error"
        return "error" if self.error else Ending.FINISHED.value


class _Summaries(RootModel[list[_Sample]]):
    pass


class _Role(Foreign):
    model: str = ""
    args: Json | None = None


class _Spec(Foreign):
    task: str
    task_id: str = ""
    """A retry keeps it."""
    created: Moment
    model: str = ""
    model_args: Json | None = None
    model_roles: dict[str, _Role | list[_Role]] | None = None
    packages: dict[str, str] | None = None

    @property
    def release(self) -> tuple[int, ...]:
        """Of Inspect. Empty, and so before all others, if it is not stated."""
        return tuple(map(int, re.findall(r"\d{1,9}", (self.packages or {}).get("inspect_ai", ""))[:3]))

    def caches_for_an_hour(self, model: str) -> bool:
        roles = [_Role(model=self.model or model, args=self.model_args)]
        for role in (self.model_roles or {}).values():
            roles += role if isinstance(role, list) else [role]
        return any(role.model == model and (role.args or {}).get("cache_ttl") == "1h" for role in roles)


class Log(Foreign):
    """The part of an Inspect log that is read."""

    status: str
    eval: _Spec
    invalidated: bool = False
    samples: list[_Sample] | None = None


def is_log(data: object) -> bool:
    return isinstance(data, dict) and isinstance(data.get("eval"), dict) and "status" in data


def parse(data: Any, path: Path) -> Log:
    if not is_log(data):
        raise InputError(f"{path} is not an Inspect log.")
    check_version(path, "Inspect", data.get("version"), [1, 2])
    return validate(Log, data, str(path))


def open_archive(path: Path) -> Log:
    """Transcripts are read only where an old log's summaries lack usage, and then one at a time."""

    def member(name: str) -> Any:
        with archive.open(name) as file:
            return parse_json(read_bounded(file, archive.getinfo(name).file_size, str(path)), str(path))

    try:
        with zipfile.ZipFile(path) as archive:
            names = dict.fromkeys(archive.namelist())
            if "header.json" not in names:
                start = member("_journal/start.json")
                return parse(start | {"status": "started"} if isinstance(start, dict) else start, path)
            log = parse(member("header.json"), path)
            summaries = member("summaries.json") if "summaries.json" in names else []
            samples = validate(_Summaries, summaries, str(path)).root
            if not samples or any(sample.model_usage is None for sample in samples):
                whole = [name for name in names if name.startswith("samples/") and name.endswith(".json")]
                samples += [validate(_Sample, member(name), f"{path}, {name}") for name in whole]
    except KeyError:
        raise InputError(f"{path} is not an Inspect log, or was killed as it began.") from None
    except (zipfile.BadZipFile, ZstdError, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise InputError(f"Cannot read {path} as an Inspect log: {error}.") from None
    # A sample that was run again is listed again.
    return log.model_copy(update={"samples": list({(s.id, s.epoch): s for s in samples}.values())})


def _latest(logs: Iterable[tuple[Path, Log]], reading: Reading) -> list[tuple[Path, Log]]:
    """A retry's log holds the finished samples of the log that it retried, and so replaces it."""
    latest: dict[object, tuple[Path, Log]] = {}
    for path, log in sorted(logs, key=lambda each: (each[1].eval.created, each[1].status == "success")):
        key = (log.eval.task_id or path, log.eval.task, log.eval.model)
        if key in latest:
            reading.notes.append(
                f"{path} replaces {latest[key][0].name}, an earlier log of the same eval. "
                "What its unfinished samples cost is not counted."
            )
        latest[key] = path, log
    return list(latest.values())


def read(logs: Iterable[tuple[Path, Log]], reading: Reading) -> pd.DataFrame:
    logs = _latest(logs, reading)
    several = len({log.eval.task for _, log in logs}) > 1
    rows = []
    for path, log in logs:
        if not log.samples and log.status == "started":
            raise InputError(f"{path} has no summary: the eval is still running, or was killed.")
        if not log.samples:
            raise InputError(f"{path} holds no samples. Run the eval without --no-log-samples.")
        if log.status != "success" or log.invalidated:
            state = "has invalidated samples, which were read too" if log.invalidated else "did not finish"
            reading.notes.append(f"The eval in {path} {state}.")
        if not any(sample.model_usage for sample in log.samples):
            reading.notes.append(f"{path} records no usage for its samples, so their cost is unknown.")
        if again := sum(bool(sample.retries or sample.error_retries) for sample in log.samples):
            reading.notes.append(
                f"In {path}, the cost of {count(again, 'sample')} leaves out attempts that ended in an error."
            )
        day = log.eval.created.astimezone(UTC).date()
        for sample, solved in zip(log.samples, reading.grades([s.marks() for s in log.samples]), strict=True):
            used = [usage.used(model, log.eval) for model, usage in (sample.model_usage or {}).items()]
            row = {
                "task": f"{log.eval.task}/{sample.id}" if several else str(sample.id),
                "repeat": str(sample.epoch),
                "category": log.eval.task if several else "",
                "solved": solved,
                "ending": sample.ending(),
                "seconds": sample.total_time,
                "turns": sample.turn_count,
                "place": str(path),
            }
            rows.append(row | reading.costs(used, day, graded=solved is not None))
    return reading.frame(rows)
