"""Recorded calls with their cost, from a meter's calls.jsonl or from an agent's own logs."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic import ValidationError

from tarebench.core.errors import InputError
from tarebench.core.ladder import Rung
from tarebench.core.models import Json
from tarebench.core.prices import Catalog, Usage
from tarebench.core.records import MAIN_THREAD, Call, Charge
from tarebench.core.text import count
from tarebench.gateway.meter import settle
from tarebench.importers.trajectories import Skipped
from tarebench.importers.trajectories.base import describe
from tarebench.importers.trajectories.claude_code import is_transcript
from tarebench.importers.trajectories.files import (
    UnknownVersionError,
    UnreadableError,
    find,
    pass_over,
    read_replies,
)
from tarebench.importers.trajectories.lines import records
from tarebench.importers.trajectories.threads import FirstFormat
from tarebench.store import Run
from tarebench.wire.anthropic.usage import read_usage

_MOST = 10**9
"""More tokens or dollars than any call has."""


@dataclass(frozen=True)
class Spent:
    at: datetime
    thread: tuple[object, ...]
    subagent: bool
    model: str
    intended: str | None
    """The model had nothing been rerouted: a subagent's parent's, or else the one requested."""
    usage: Usage
    charges: tuple[Charge, ...]
    cost_usd: float | None
    known_usd: float
    upper_usd: float | None
    catalog: Catalog
    evidence: Rung = "B"
    arm: str | None = None
    estimated: bool = False
    """Whether the count of output, and so the cost, was taken from the reply's length."""


def read_spend(
    paths: Iterable[Path], catalog: Catalog, skipped: Skipped, *, billed: bool = False
) -> Iterator[Spent]:
    """Each call once. In a folder that has a calls.jsonl nothing else counts.

    A coupled run's calls are those that each arm would have made alone, or else those that were `billed`.
    """
    files = {file.resolve(): file == path for path in paths for file in find(path)}
    metered = {file.parent for file in files if file.name == "calls.jsonl"}
    transcripts = _Transcripts(catalog, skipped)
    for file, named in files.items():
        try:
            if file.name == "calls.jsonl":
                yield from _metered(file, catalog, skipped, billed)
            elif metered.isdisjoint(file.parents):
                yield from transcripts.read(file)
        except (UnreadableError, OSError) as error:
            pass_over(file, error, skipped, named=named and isinstance(error, UnknownVersionError))


def require_calls(paths: Iterable[Path], advice: str = "") -> None:
    """A path left out in silence would make a part read as the whole."""
    for path in paths:
        if not any(map(_has_calls, find(path))):
            raise InputError(f"{path} holds no calls.jsonl and no transcript. {advice}".strip())


def _has_calls(file: Path) -> bool:
    try:
        return file.name == "calls.jsonl" or is_transcript(file) or any(read_replies(file, Skipped()))
    except UnreadableError as error:
        return isinstance(error, UnknownVersionError)  # Reading it says so.


class _Transcripts:
    def __init__(self, catalog: Catalog, skipped: Skipped) -> None:
        self._catalog, self._skipped = catalog, skipped
        self._seen: set[int] = set()
        self._first = FirstFormat()
        # For each session, when its main thread took up each model.
        self._models: dict[str, list[tuple[datetime, str]]] = defaultdict(list)

    def read(self, file: Path) -> Iterator[Spent]:
        for reply in read_replies(file, self._skipped):
            if not self._first.holds(reply):
                self._skipped["calls already read in another format"] += 1
                continue
            changes, subagent = self._models[reply.session], reply.thread != MAIN_THREAD
            intended: str | None = reply.requested_model
            if subagent:
                latest = bisect_right(changes, reply.at, key=lambda change: change[0])
                intended = changes[max(latest - 1, 0)][1] if changes else None
            elif not changes or changes[-1][1] != reply.model:
                changes.append((reply.at, reply.model))
            if reply.key in self._seen:
                continue
            self._seen.add(reply.key)
            call = Call.model_construct(sent_model=reply.model, started_at=reply.at)  # type: ignore[call-arg]
            cost = settle(call, reply.message, whole=True, max_tokens=0, catalog=self._catalog)
            charges = cost.get("charges", ())
            passes = [charge.usage for charge in charges] or [read_usage(reply.message["usage"])]
            yield Spent(
                at=reply.at,
                thread=(reply.session, reply.thread),
                subagent=subagent,
                model=reply.model or "no model named",
                intended=intended,
                usage=sum(passes[1:], passes[0]),
                charges=charges,
                cost_usd=cost.get("cost_usd"),
                known_usd=cost.get("known_usd", 0.0),
                upper_usd=cost.get("cost_usd"),
                catalog=self._catalog,
                estimated=reply.estimated and "cost_usd" in cost,
            )


def _metered(file: Path, catalog: Catalog, skipped: Skipped, billed: bool) -> Iterator[Spent]:
    try:
        manifest = Run(file.parent).manifest
        catalog = catalog.model_copy(update={"models": catalog.models | manifest.prices.models})
        arms = {name: arm.model for name, arm in manifest.experiment.arms.items()}
        evidence: Rung = "B" if manifest.upstream == "real" else manifest.upstream
    except InputError:
        arms, evidence = {}, "B"
    parents: dict[object, str] = {}
    for row in _calls(file, skipped):
        if row.copied if billed else row.warming:
            continue
        call = _as_billed(row, catalog) if billed and row.discount_usd else row
        attempt, subagent = (call.trial, call.attempt), call.by_subagent
        if not subagent:
            parents[attempt] = call.requested_model
        yield Spent(
            at=call.started_at,
            thread=(file, *attempt, call.thread),
            subagent=subagent,
            model=call.served_model or call.sent_model,
            intended=arms.get(call.trial.arm, parents.get(attempt)) if subagent else call.requested_model,
            usage=call.usage,
            charges=call.charges,
            cost_usd=call.cost_usd,
            known_usd=call.known_usd,
            upper_usd=call.upper_usd,
            catalog=catalog,
            evidence="simulated" if call.simulated else evidence,
            arm=call.trial.arm,
        )


def _as_billed(call: Call, catalog: Catalog) -> Call:
    """`call` with its discount taken off, and the tokens that it is charged for writing as reads again."""
    charges, day = call.charges, call.price_day
    for kind in (
        ("cache_write_5m", "cache_write_1h") if charges and charges[0].model in catalog.models else ()
    ):
        first, written = call.charges[0], getattr(call.charges[0].usage, kind)
        if most := first.dollars(catalog, day) - _as_reads(first, kind, written).dollars(catalog, day):
            tokens = written * call.discount_usd / most
            if abs(tokens - round(tokens)) < 1e-3 and round(tokens) <= written:
                charges = (_as_reads(first, kind, round(tokens)), *call.charges[1:])
    costs = {"cost_usd": call.spend_usd, "known_usd": call.spend_usd, "upper_usd": call.spend_upper_usd}
    return call.model_copy(update={"charges": charges, **costs})


def _as_reads(charge: Charge, kind: str, tokens: int) -> Charge:
    usage = charge.usage
    moved = {kind: getattr(usage, kind) - tokens, "cache_read": usage.cache_read + tokens}
    return charge.model_copy(update={"usage": usage.model_copy(update=moved)})


def _calls(file: Path, skipped: Skipped) -> Iterator[Call]:
    """As `Run.calls`, but a damaged line is counted where a verdict would have to stop."""
    unended: dict[str, Call] = {}
    for record in records(file, skipped):
        try:
            call = Call.model_validate(record)
        except ValidationError:
            skipped["malformed lines"] += 1
            continue
        figures = [call.usage.prompt, call.usage.output, call.cost_usd or 0, call.known_usd, call.upper_usd]
        figures += [call.discount_usd, call.spend_usd]
        figures += [each for charge in call.charges for each in (charge.factor, charge.web_searches)]
        if not all(0 <= figure <= _MOST for figure in figures) or not 2000 <= call.started_at.year < 3000:
            skipped["malformed lines"] += 1
        elif call.state == "sent":
            unended[call.id] = call
        else:
            unended.pop(call.id, None)
            yield call
    yield from unended.values()


class Coverage:
    """How much of what was read has a price."""

    def __init__(self) -> None:
        self.calls = self.tokens = self.priced_tokens = self.estimated = 0
        self.unpriced = Counter[str]()
        self.usd = 0.0

    def add(self, spent: Spent) -> None:
        tokens = spent.usage.prompt + spent.usage.output
        self.calls += 1
        self.estimated += spent.estimated
        self.tokens += tokens
        self.usd += spent.known_usd
        if spent.cost_usd is None:
            self.unpriced[spent.model[:80]] += 1
        else:
            self.priced_tokens += tokens

    def to_dict(self) -> Json:
        priced = self.calls - self.unpriced.total()
        return {
            "calls": self.calls,
            "spend_usd": round(self.usd, 9) if priced or self.usd else None,
            "coverage": {
                "calls": priced / self.calls if self.calls else None,
                "tokens": self.priced_tokens / self.tokens if self.tokens else None,
                "unpriced_calls": dict(self.unpriced),
                "estimated_calls": self.estimated,
            },
        }


def estimates(calls: int) -> list[str]:
    """The warning for calls whose output is estimated, if there are any."""
    text = (
        f"The dollars are partly estimated: the log lacks the final usage of {count(calls, 'call')}. Output "
        "there is taken as a token for four bytes of the reply, which misses any hidden thinking."
    )
    return [text] if calls else []


def omissions(unpriced: dict[str, int], skipped: dict[str, int]) -> Iterator[str]:
    """What the figures leave out."""
    if unpriced:
        yield (
            f"The dollars leave out {count(sum(unpriced.values()), 'call')} with no price or no usage: "
            f"{describe(dict(Counter(unpriced).most_common(5)))}. Prices go in conf/prices/."
        )
    if skipped:
        yield f"Skipped: {describe(skipped)}."
