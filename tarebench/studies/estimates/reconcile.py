"""The meter against a provider's export, by day and model."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, date

from tarebench.core.errors import InputError
from tarebench.core.models import Json
from tarebench.core.prices import Usage
from tarebench.core.text import count, dollars
from tarebench.report.document import Document, Section
from tarebench.studies.estimates.bill import ALL_MODELS, NO_MODEL, Bill, model_id
from tarebench.studies.estimates.spend import Spent, estimates, omissions


@dataclass
class _Line:
    usage: Usage = field(default_factory=Usage)
    usd: float = 0.0
    unknown_calls: int = 0
    lost_calls: int = 0
    """Those of them whose tokens are unknown too."""
    unknown_usd: float = 0.0
    """The most that unknown calls can add: infinite for a transcript's call to a model with no price."""

    def tokens(self, name: str) -> int:
        both = self.usage.cache_write_5m + self.usage.cache_write_1h
        return both if name == "cache_write" else int(getattr(self.usage, name))


def reconcile(calls: Iterable[Spent], bill: Bill, tolerance: float) -> Json:
    meters: dict[bool, dict[tuple[date, str], _Line]] = {True: defaultdict(_Line), False: defaultdict(_Line)}
    counts, notes = Counter[bool](), list(bill.notes)
    apart = any(model == NO_MODEL for _, model in bill.lines)
    estimated = 0
    for spent in calls:
        estimated += spent.estimated
        counts[simulated := spent.evidence == "simulated"] += 1
        _enter(meters[simulated], spent, bill.by_model, apart)
    if not counts:
        raise InputError("No call was found. Give a folder that holds a calls.jsonl, or transcripts.")
    simulated = not counts[False]
    if counts[True]:
        fate = "They are compared all the same." if simulated else "They are left out."
        notes.append(f"No provider bills the {count(counts[True], 'simulated call')}. {fate}")
    meter = meters[simulated]
    first, last = min(day for day, _ in meter), max(day for day, _ in meter)
    billed = {key: line for key, line in bill.lines.items() if first <= key[0] <= last}
    if others := sorted({day for day, _ in bill.lines.keys() - billed.keys()}):
        notes.append(
            f"The meter covers {first} to {last} (UTC). The bill's {count(len(others), 'other day')}, "
            f"from {others[0]} to {others[-1]}, had no part in this."
        )
    rows = [
        _compare(key, meter.get(key), billed.get(key), bill.measures, tolerance)
        for key in sorted(meter.keys() | billed.keys())
    ]
    costed = "cost_usd" in bill.measures
    meter_usd = round(sum(line.usd for line in meter.values()), 9)
    bill_usd = round(sum(row["bill_usd"] for row in rows), 9) if costed else None
    if bill_usd and 95 * meter_usd < bill_usd < 105 * meter_usd:
        notes.append("The bill is about 100 times the meter. Is it in cents?")
    return {
        "schema": 1,
        "simulated": simulated,
        "agrees": all(row["status"] == "agrees" for row in rows),
        "tolerance": tolerance,
        "compared": bill.measures,
        "calls": counts[simulated],
        "unknown_calls": sum(row["unknown_calls"] for row in rows),
        "estimated_calls": estimated,
        "meter_usd": meter_usd,
        "bill_usd": bill_usd,
        "gap_usd": None if bill_usd is None else round(bill_usd - meter_usd, 9),
        "rows": rows,
        "warnings": notes + estimates(estimated),
    }


def _enter(meter: dict[tuple[date, str], _Line], spent: Spent, by_model: bool, searches_apart: bool) -> None:
    """One call can hold passes of several models, and a cost export lists searches under no model."""
    day, catalog = (spent.at.astimezone(UTC) if spent.at.tzinfo else spent.at).date(), spent.catalog

    def line(model: str) -> _Line:
        return meter[day, model_id(model, catalog) if by_model else ALL_MODELS]

    own = line(spent.model)
    own.usd += spent.known_usd
    if spent.cost_usd is None:
        own.unknown_calls += 1
        own.lost_calls += all(charge.model in catalog.models for charge in spent.charges)
        own.unknown_usd += math.inf if spent.upper_usd is None else max(spent.upper_usd - spent.known_usd, 0)
    if not spent.charges:
        own.usage += spent.usage
    for charge in spent.charges:
        other = line(charge.model)
        other.usage += charge.usage
        if charge.model not in catalog.models:
            continue
        if other is not own:
            other.usd += (moved := charge.dollars(catalog, day))
            own.usd -= moved
        if searches_apart and charge.web_searches:
            line("").usd += (moved := charge.web_searches * catalog.models[charge.model].web_search_usd)
            other.usd -= moved


def _compare(
    key: tuple[date, str],
    ours: _Line | None,
    theirs: dict[str, float] | None,
    measures: list[str],
    share: float,
) -> Json:
    line, billed = ours or _Line(), theirs or {}
    tokens = {
        name: {"meter": line.tokens(name), "bill": int(billed.get(name, 0))}
        for name in measures
        if name != "cost_usd"
    }
    for each in tokens.values():
        each["gap"] = each["bill"] - each["meter"]
    # For each measure: the gap, how much of it is tolerated, and how much the unknown calls could explain.
    lost = math.inf if line.lost_calls else 0.0
    gaps: list[tuple[float, float, float]] = [(e["gap"], share * e["meter"], lost) for e in tokens.values()]
    bill_usd = billed.get("cost_usd", 0.0) if "cost_usd" in measures else None
    if bill_usd is not None:
        slack = share * line.usd + billed.get("rounding", 0.0) + 1e-9
        gaps.append((bill_usd - line.usd, slack, line.unknown_usd))
    bounded, known = line.unknown_usd < math.inf, bool(line.usd or not line.unknown_calls)
    if bill_usd is not None and not bounded:
        status = "unpriced"
    elif all(abs(gap) <= slack for gap, slack, _ in gaps):
        status = "agrees"
    elif all(-slack <= gap <= slack + unknown for gap, slack, unknown in gaps):
        status = "within unknown"
    elif ours is None or theirs is None:
        status = "bill only" if ours is None else "meter only"
    else:
        status = "bill lower" if any(gap < -slack for gap, slack, _ in gaps) else "bill higher"
    return {
        "day": str(key[0]),
        "model": key[1],
        "status": status,
        "meter_usd": round(line.usd, 9) if known else None,
        "meter_upper_usd": round(line.usd + line.unknown_usd, 9) if bounded else None,
        "bill_usd": None if bill_usd is None else round(bill_usd, 9),
        "gap_usd": round(bill_usd - line.usd, 9) if bill_usd is not None and known else None,
        "unknown_calls": line.unknown_calls,
        "tokens": tokens,
    }


def render(data: Json) -> Document:
    sections = [_costs(data["rows"])] if data["bill_usd"] is not None else []
    if data["compared"] != ["cost_usd"]:
        sections.append(_token_counts(data["rows"]))
    return Document(
        "", sections, list(omissions({}, data["skipped"])), data["warnings"], "\n".join(_verdict(data))
    )


def _amounts(found: Json) -> list[str]:
    """The meter, the bill and the gap, with enough decimals to show the gap."""
    amounts = [found[key] for key in ("meter_usd", "bill_usd", "gap_usd")]
    return [dollars(amount, among=amounts) for amount in amounts]


def _costs(found: list[Json]) -> Section:
    rows = []
    for row in found:
        meter, *others = _amounts(row)
        floor = "≥" if row["unknown_calls"] and row["meter_usd"] else ""
        rows.append([row["day"], row["model"], floor + meter, *others, row["status"]])
    return Section("costs", "", ["day", "model", "meter", "bill", "gap", ""], rows, 2)


def _token_counts(found: list[Json]) -> Section:
    rows = []
    for row in found:
        rows.append([f"{row['day']} {row['model']}: {row['status']}", "", "", ""])
        for name, each in row["tokens"].items():
            figures = [f"{each['meter']:,}", f"{each['bill']:,}", f"{each['gap']:+,}"]
            rows.append([f"  {name.replace('_', ' ')}", *figures])
    return Section("tokens", "", ["tokens", "meter", "bill", "gap"], rows)


def _verdict(data: Json) -> Iterator[str]:
    apart, rows = sum(row["status"] != "agrees" for row in data["rows"]), count(len(data["rows"]), "row")
    meter, bill, gap = _amounts(data)
    costed = data["bill_usd"] is not None
    limit = f"{data['tolerance'] * 100:g}%" + " and the bill's rounding" * costed
    if apart:
        yield f"The meter and the bill do not agree within {limit} in {apart:,} of {rows}."
    else:
        yield f"The meter and the bill agree in every row, within {limit}."
    if unknown := sum(row["status"] == "within unknown" for row in data["rows"]):
        yield f"In {unknown:,} of those, calls whose usage was lost could explain the gap."
    if costed:
        yield f"In all: meter {meter}, bill {bill}, gap {gap}."
    else:
        yield f"The meter has {meter}. The bill states no dollars, so prices are unchecked."
    if lost := data["unknown_calls"]:
        yield f"The meter lacks the usage or price of {count(lost, 'call')}, so its figures are a floor."
