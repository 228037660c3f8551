"""Dollars for recorded calls whose model had no price at the time. The records stay as they are."""

from collections import Counter
from collections.abc import Iterable

from tarebench.core.errors import InputError
from tarebench.core.models import Json
from tarebench.core.prices import Catalog
from tarebench.core.records import Call, Charge
from tarebench.core.text import count
from tarebench.holdout.store import Holdout, without_counts

_CONDITIONS = ("speed", "service_tier", "inference_geo")
_AT_LIST_PRICE = {"standard", "default", "auto", "global", "not_available", ""}


def tiers(message: Json) -> tuple[str, ...]:
    """What a reply says that may multiply its price."""
    places = [place for place in (message, message.get("usage")) if isinstance(place, dict)]
    stated = (place.get(name) for place in places for name in _CONDITIONS)
    named = {ascii(each)[1:-1][:40] for each in stated if isinstance(each, str)}
    return tuple(sorted(named - _AT_LIST_PRICE))


def priced_sessions(store: Holdout, catalog: Catalog) -> tuple[list[Json], list[str]]:
    """The store's sessions with today's prices for the calls that had none, and notes for the report."""
    sessions = store.sessions_with_counts()
    waiting = {row["session"]: row for row in sessions if row["unbounded_calls"]}
    priced, lacking = Counter[str](), set[str]()
    for entry in store.unbounded_entries(waiting) if waiting else ():
        row, call = waiting[entry.session], entry.call
        if not call or call.state != "ended" or call.known_usd or not call.charges:
            continue
        if missing := {charge.model for charge in call.charges if not catalog.find(_model(charge))}:
            lacking |= missing
        elif (cost := _cost(call, entry.tiers or (), catalog)) is None:
            lacking.add(f"{_model(call.charges[-1])} at {' and '.join(entry.tiers or ['that date'])}")
        else:
            row["cost_usd"] += cost
            if _whole(call):
                row["known_upper_usd"] += cost - call.upper_usd
                row["unpriced_calls"] -= 1
                row["unbounded_calls"] -= 1
                priced[_model(call.charges[-1])] += 1
    return list(map(without_counts, sessions)), list(_notes(priced, lacking))


def _model(charge: Charge) -> str:
    """A wire marks a tier that has no price as `MODEL (service tier NAME)`."""
    return charge.model.partition(" (")[0]


def _whole(call: Call) -> bool:
    """A reply that was cut short, or that counts nothing, gives only a part of the bill."""
    return call.answered and call.usage.prompt > 0 and call.usage.output > 0


def _cost(call: Call, stated: Iterable[str], catalog: Catalog) -> float | None:
    total = 0.0
    for charge in call.charges:
        name = catalog.resolve(_model(charge))
        factor = charge.factor
        # A charge whose model had a price then has its factor already.
        for tier in stated if factor == 1 else ():
            if tier not in (factors := catalog.models[name].factors):
                return None
            factor *= factors[tier]
        try:
            total += charge.model_copy(update={"model": name, "factor": factor}).dollars(
                catalog, call.started_at.date()
            )
        except InputError:
            return None
    return total


def _notes(priced: Counter[str], lacking: set[str]) -> Iterable[str]:
    if priced:
        yield (
            f"A price added later gives the cost of {count(priced.total(), 'call')}, "
            f"to {', '.join(sorted(priced))}."
        )
    if lacking:
        yield (
            f"There is no price for {', '.join(sorted(lacking)[:5])}. One that you add in conf/prices/, "
            "or in the folder of --config-dir, applies to the calls already recorded."
        )
