"""The report on decision equivalence or a model migration."""

from collections.abc import Callable, Iterator

from rich.console import RenderableType

from tarebench.analysis.migration.rules import COMPRESSED, RATES, view_name
from tarebench.analysis.migration.verdict_text import change, rate
from tarebench.analysis.verdict_text import SIMULATED_HEADING, percent
from tarebench.core.models import Json
from tarebench.core.text import count, dollars
from tarebench.report.document import Document, Section, cell

_EVIDENCE = {
    "simulated": SIMULATED_HEADING,
    "C": "evidence C, a real model on decision points",
}
_FIGURES: dict[str, Callable[[float], str]] = {
    "change_lower_bound": lambda value: f"lower bound {value * 100:+.2f}",
    "self_agreement_change": lambda value: f"{value * 100:+.1f} points",
    "control_ratio": "{:.2f} times".format,
    "cost_ratio": percent,
}
_LISTED = 40
_ACROSS = 5
"""Variants in one table, so that it fits a terminal."""


def _sections(summary: Json, everything: bool) -> list[Section]:
    """Short of `everything`, cases that differ are listed only for a candidate that may yet pass."""
    found = [_variants(summary), *_rates(summary, "rates", "Held-out cases")]
    if summary["cases"] > summary["held_out_cases"]:
        found += _rates(summary, "rates_on_all", "All cases, on which no verdict rests")
    found += [_gates(summary), _changes(summary)] if summary["candidates"] else [_views(summary)]
    for name, candidate in summary["candidates"].items():
        if candidate["status"] in ("pass", "undecided") or everything:
            rows = [[r["case"], rate(r["incumbent"]), rate(r["candidate"])] for r in candidate["differing"]]
            shown = rows if everything else rows[:_LISTED]
            title = f"Cases that differ for {name}" + " (--cases lists all)" * (shown != rows)
            found.append(
                Section(
                    f"differing:{name}",
                    title,
                    ["case", summary["rules"]["incumbent"], name],
                    shown,
                    detail=everything,
                )
            )
    return found if summary["complete"] else [*found, progress(summary)]


def progress(summary: Json) -> Section:
    """What has run."""
    rows = [
        [name, *(f"{arm[key]:,}" for key in ("planned", "graded", "calls")), dollars(arm["spend_usd"])]
        for name, arm in summary.get("progress", {}).items()
    ]
    return Section("progress", "What has run", ["variant", "rows planned", "graded", "calls", "spend"], rows)


def render(summary: Json, everything: bool = False) -> RenderableType:
    return document(summary, everything)


def document(summary: Json, everything: bool = True) -> Document:
    name = summary.get("experiment") or "Imported rows"
    heading = f"{name}: {_EVIDENCE.get(summary['evidence'], summary['evidence'])}"
    heading += ", registered" * summary["registered"]
    spend = f" Spend {dollars(summary['spend_usd'])}." if summary["spend_usd"] else ""
    if summary.get("unknown_calls"):
        spend += f" With calls of unknown cost, at most {dollars(summary['spend_upper_usd'])}."
    size = f"{count(summary['cases'], 'case')}, {summary['held_out_cases']:,} held out.{spend}"
    notes = [size, *summary["notes"]]
    for name, candidate in summary["candidates"].items():
        if candidate["explanation"]:
            notes.append(f"The mechanism for {name}, as written: {candidate['explanation']}")
    sections, simulated = _sections(summary, everything), summary["evidence"] == "simulated"
    return Document(
        heading, sections, notes, summary["warnings"], simulated=simulated, lead=summary["verdict"]
    )


def _variants(summary: Json) -> Section:
    rows = [
        [
            *(name, each["model"], each["effort"]),
            *(f"{each['cases']:,}", f"{each['rows']:,}", cell(each["cost_per_case_usd"], dollars)),
        ]
        for name, each in summary["variants"].items()
    ]
    notes = ["Each case is averaged over its repeats. Cost is on all cases."]
    return Section(
        "variants",
        "Variants",
        ["variant", "model", "effort", "cases", "rows", "cost per case"],
        rows,
        3,
        notes,
    )


def _rates(summary: Json, key: str, title: str) -> Iterator[Section]:
    names = list(summary["variants"])
    for start in range(0, len(names), _ACROSS):
        rates = {name: summary["variants"][name][key] for name in names[start : start + _ACROSS]}
        rows = [
            [label, *(rate(each.get(column)) for each in rates.values())]
            for column, label in RATES.items()
            if any(column in each for each in rates.values())
        ]
        yield Section(f"{key}:{start}", title, ["rate", *rates], rows)


def _views(summary: Json) -> Section:
    rows = [
        [name, view_name(view), "void" if variant["status"] == "void" else found["status"], change(found)]
        for name, variant in summary["variants"].items()
        for view in COMPRESSED
        if (found := variant["views"].get(view)) and found["cases"]
    ]
    return Section(
        "views", "Against a second look at the full context", ["variant", "view", "status", "points"], rows, 3
    )


def _changes(summary: Json) -> Section:
    rows = [
        [name, view_name(view), change(found)]
        for name, candidate in summary["candidates"].items()
        for view in COMPRESSED
        if (found := candidate["changes"].get(view))
    ]
    return Section("changes", "Paired change from the incumbent", ["candidate", "view", "points"], rows, 2)


def _gates(summary: Json) -> Section:
    rows = []
    for name, candidate in summary["candidates"].items():
        for gate in candidate["gates"]:
            found, needs = f"{gate['value']} differ", "an explanation"
            if gate["metric"] in _FIGURES:
                show = _FIGURES[gate["metric"]]
                sign, limit = ("≥", gate["at_least"]) if gate["at_most"] is None else ("≤", gate["at_most"])
                found, needs = (
                    cell(gate["value"], show),
                    f"{sign} {show(limit).removeprefix('lower bound ')}",
                )
            rows.append([name, gate["name"], gate["status"], found, needs])
    metric = summary["rules"]["metric"]
    title = f"Gates, on the view {view_name(metric)} ({metric})"
    return Section("gates", title, ["candidate", "gate", "status", "found", "needs"], rows, 3)
