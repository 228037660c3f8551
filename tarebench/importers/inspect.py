"""Inspect AI's logs: a sample is a task, and an epoch is a repeat."""

import re
import sys
import zlib
from collections.abc import Iterable
from datetime import UTC
from pathlib import Path
from typing import Any

import pandas as pd

from tarebench.core.endings import Ending, blames_arm
from tarebench.core.errors import InputError
from tarebench.core.models import Json, validate
from tarebench.importers.files import parse_json, read_bounded
from tarebench.importers.logs import Amount, Foreign, Moment, Reading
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


class _InspectUsage(Foreign):
    input_tokens: Amount = 0
    output_tokens: Amount = 0
    input_tokens_cache_read: Amount | None = None
    input_tokens_cache_write: Amount | None = None
    total_cost: Amount | None = None

    def used(self, model: str) -> Used:
        tokens = {
            "input": self.input_tokens,
            "output": self.output_tokens,
            "cache_read": self.input_tokens_cache_read or 0,
            "cache_write_5m": self.input_tokens_cache_write or 0,
        }
        return Used(model, tokens, self.total_cost)


class _Score(Foreign):
    value: Any = None


class _Limit(Foreign):
    type: str


class _Sample(Foreign):
    id: int | str
    epoch: int = 1
    scores: dict[str, _Score] | None = None
    model_usage: dict[str, _InspectUsage] | None = None
    total_time: Amount | None = None
    turn_count: Amount | None = None
    limit: str | _Limit | None = None
    error: object = None

    def marks(self) -> Json:
        found: Json = {}
        for name, score in (self.scores or {}).items():
            value = score.value
            found |= (
                {f"{name}.{k}": v for k, v in value.items()} if isinstance(value, dict) else {name: value}
            )
        return {name: _MARKS.get(v.lower(), v) if isinstance(v, str) else v for name, v in found.items()}

    def ending(self) -> str:
        if limit := self.limit.type if isinstance(self.limit, _Limit) else self.limit:
            return str(_LIMITS.get(limit, f"{limit}_limit"))
        # An error begins with its exception's name, as in RateLimitError('...').
        said = self.error.get("message") if isinstance(self.error, dict) else self.error
        if not self.scores and blames_arm(re.split(r"[(:]", str(said), maxsplit=1)[0]):
            return "provider_error"
        return "error" if self.error else Ending.FINISHED.value


class _Spec(Foreign):
    task: str
    created: Moment


class Log(Foreign):
    """The part of an Inspect log that is read."""

    status: str
    eval: _Spec
    invalidated: bool = False
    samples: list[_Sample] | None = None


def is_log(data: object) -> bool:
    return isinstance(data, dict) and isinstance(data.get("eval"), dict) and "status" in data


def open_archive(path: Path) -> Log:
    """Only the header and the summaries are read, so transcripts may be of any size."""

    def member(name: str) -> Any:
        with archive.open(name) as file:
            return parse_json(read_bounded(file, archive.getinfo(name).file_size, str(path)), str(path))

    try:
        with zipfile.ZipFile(path) as archive:
            header, samples = member("header.json"), member("summaries.json")
    except KeyError:
        raise InputError(f"{path} has no summary: the eval is still running, or was killed.") from None
    except (zipfile.BadZipFile, ZstdError, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise InputError(f"Cannot read {path} as an Inspect log: {error}.") from None
    return validate(Log, header | {"samples": samples} if is_log(header) else header, str(path))


def read(logs: Iterable[tuple[Path, Log]], reading: Reading) -> pd.DataFrame:
    logs = list(logs)
    several = len({log.eval.task for _, log in logs}) > 1
    rows = []
    for path, log in logs:
        if not log.samples:
            raise InputError(f"{path} holds no samples. Run the eval without --no-log-samples.")
        if log.status != "success" or log.invalidated:
            state = "has invalidated samples, which were read too" if log.invalidated else "did not finish"
            reading.notes.append(f"The eval in {path} {state}.")
        day = log.eval.created.astimezone(UTC).date()
        for sample, solved in zip(log.samples, reading.grades([s.marks() for s in log.samples]), strict=True):
            used = [usage.used(model) for model, usage in (sample.model_usage or {}).items()]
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
            rows.append(row | reading.pricer.columns(used, day, graded=solved is not None))
    return reading.frame(rows)
