"""Copying trials from one run's folder to another's, which then needs nothing of the first."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from itertools import chain
from pathlib import Path

from tarebench.core.experiment import Trial
from tarebench.core.prices import TOKEN_CLASSES, Catalog
from tarebench.core.records import Call, Outcome, PinnedImages
from tarebench.store import uses
from tarebench.store.folder import Run
from tarebench.store.rows import json_lines, read, write_whole

_ARTIFACTS = ("traces", "transcripts", "patches", "grades")
_UNGRADED = ".ungraded.json"


def copy_trials(source: Run, run: Run, outcomes: Sequence[Outcome], wanted: Callable[[Trial], bool]) -> None:
    """Every attempt at the `wanted` trials, at the prices of the day on which `run` began.

    The `outcomes` were read before the calls are, so none lacks a call even if `source` is still running.
    They are written last: until then the copy is not `whole`.
    """
    was, now, day = source.manifest, run.manifest, run.manifest.created_at.date()
    ungraded = {
        name: read(Outcome, source.path / name) for name in _files(source, "patches") if _is_ungraded(name)
    }
    calls, repriced = [], set()
    for call in filter(lambda call: wanted(call.trial), source.calls()):
        marks = {"reused": call.reused or was.run_id, "priced_on": day, "stated_usd": None}
        calls.append(call.model_copy(update=marks | _costs(call, was.prices, now.prices, day)))
        if calls[-1].known_usd != call.known_usd:
            repriced.add(call.trial)

    def marked(outcome: Outcome) -> Outcome:
        # The agent's own figure is at the old prices, and would seem to contradict the meter.
        stale = "cost_usd" if outcome.trial in repriced else None
        claims = {name: value for name, value in outcome.claims.items() if name != stale}
        return outcome.model_copy(update={"reused": outcome.reused or was.run_id, "claims": claims})

    trials = {row.trial for row in chain[Call | Outcome](calls, outcomes, ungraded.values())}
    stems = {_stem(Run.artifact("", trial, 0, "json")) for trial in filter(wanted, trials)}
    for name in (name for folder in _ARTIFACTS for name in _files(source, folder) if _stem(name) in stems):
        if name in ungraded:
            run.write(name, marked(ungraded[name]).model_dump_json().encode())
        elif not _is_ungraded(name):
            write_whole(run.path / name, (source.path / name).read_bytes(), private=True)
    if (path := source.path / "images.json").exists():
        arms = {each.trial.arm for each in outcomes}
        images = {arm: ids for arm, ids in read(PinnedImages, path).images.items() if arm in arms}
        run.write_json(path.name, PinnedImages(images=images).model_dump())
    write_whole(run.call_rows.path, json_lines(calls))
    write_whole(run.outcomes.path, json_lines(map(marked, outcomes)))


def whole(run: Run) -> bool:
    return run.outcomes.path.exists()


def only_copies(run: Run) -> bool:
    """Whether the run has done nothing of its own yet."""
    return all(row.reused for row in chain[Call | Outcome](run.outcomes, run.call_rows))


def remove_copies(run: Run) -> None:
    """Empty a folder that holds `only_copies`, but for its manifest."""
    for name in (run.outcomes.path.name, run.call_rows.path.name, uses.FILE, "images.json", "summary.json"):
        (run.path / name).unlink(missing_ok=True)
    for folder in (*_ARTIFACTS, "predictions"):
        shutil.rmtree(run.path / folder, ignore_errors=True)


def _costs(call: Call, old: Catalog, new: Catalog, day: date) -> dict[str, float]:
    """A call's costs at the `new` prices. The part that is unknown rises as the steepest rate does."""
    if any(charge.model not in old.models for charge in call.charges):
        return {}
    known = sum(charge.dollars(new, day) for charge in call.charges)
    if call.cost_usd is not None:
        return {"cost_usd": known, "known_usd": known, "upper_usd": known}
    rise = 1.0
    if name := old.find(call.sent_model):
        was, now = dict(old.models[name].price(call.price_day)), dict(new.models[name].price(day))
        rise = max((now[kind] / was[kind] for kind in TOKEN_CLASSES if was[kind]), default=1.0)
    return {"known_usd": known, "upper_usd": known + rise * max(0.0, call.upper_usd - call.known_usd)}


def _files(run: Run, folder: str) -> Iterator[Path]:
    return (path.relative_to(run.path) for path in run.path.glob(f"{folder}/*/*") if path.is_file())


def _is_ungraded(name: Path) -> bool:
    return name.name.endswith(_UNGRADED)


def _stem(name: Path) -> tuple[str, str]:
    """The arm, task and repeat in the path of a `Run.artifact`."""
    return name.parent.name, name.name.rsplit(".", 2)[0]
