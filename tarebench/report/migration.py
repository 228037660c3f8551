"""A migration summary as tables of plain text, for a terminal or a page."""

from collections.abc import Callable, Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from tarebench.analysis.migration.rules import COMPRESSED, RATES, view_name
from tarebench.analysis.migration.verdict_text import change, rate
from tarebench.analysis.verdict_text import SIMULATED_HEADING, percent
from tarebench.core.models import Json
from tarebench.core.text import count, plain
from tarebench.report.benchmark import Section, dollars
from tarebench.report.rendering import tables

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


def sections(summary: Json, everything: bool) -> list[Section]:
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
            found.append(Section(title, ["case", summary["rules"]["incumbent"], name], shown))
    found += [] if summary["complete"] else [progress(summary)]
    return [section for section in found if section.rows]


def progress(summary: Json) -> Section:
    """What has run."""
    rows = [
        [name, *(f"{arm[key]:,}" for key in ("planned", "graded", "calls")), dollars(arm["spend_usd"])]
        for name, arm in summary.get("progress", {}).items()
    ]
    return Section("What has run", ["variant", "rows planned", "graded", "calls", "spend"], rows)


def render(summary: Json, everything: bool = False) -> RenderableType:
    name = summary.get("experiment") or "Imported rows"
    heading = f"{name}: {_EVIDENCE.get(summary['evidence'], summary['evidence'])}"
    heading += ", registered" * summary["registered"]
    parts: list[RenderableType] = [Text(plain(heading), "bold"), Text()]
    parts += tables(sections(summary, everything))
    spend = f" Spend {dollars(summary['spend_usd'])}." if summary["spend_usd"] else ""
    if summary.get("unknown_calls"):
        spend += f" With calls of unknown cost, at most {dollars(summary['spend_upper_usd'])}."
    size = f"{count(summary['cases'], 'case')}, {summary['held_out_cases']:,} held out.{spend}"
    parts += [Text(plain(note), "dim") for note in (size, *summary["notes"])]
    parts += [Text(f"Warning: {plain(warning)}", "yellow") for warning in summary["warnings"]]
    for name, candidate in summary["candidates"].items():
        if candidate["explanation"]:
            parts.append(Text(plain(f"The mechanism for {name}, as written: {candidate['explanation']}")))
    return Group(*parts, Text(), Text(summary["verdict"], "bold"))


def _variants(summary: Json) -> Section:
    rows = [
        [
            *(name, each["model"], each["effort"]),
            *(f"{each['cases']:,}", f"{each['rows']:,}", dollars(each["cost_per_case_usd"])),
        ]
        for name, each in summary["variants"].items()
    ]
    return Section("Variants", ["variant", "model", "effort", "cases", "rows", "cost per case"], rows, 3)


def _rates(summary: Json, key: str, title: str) -> Iterator[Section]:
    names = list(summary["variants"])
    for start in range(0, len(names), _ACROSS):
        rates = {name: summary["variants"][name][key] for name in names[start : start + _ACROSS]}
        rows = [
            [label, *(rate(each.get(column)) for each in rates.values())]
            for column, label in RATES.items()
            if any(column in each for each in rates.values())
        ]
        yield Section(title, ["rate", *rates], rows)


def _views(summary: Json) -> Section:
    rows = [
        [name, view_name(view), "void" if variant["status"] == "void" else found["status"], change(found)]
        for name, variant in summary["variants"].items()
        for view in COMPRESSED
        if (found := variant["views"].get(view)) and found["cases"]
    ]
    return Section("Against a second look at the full context", ["variant", "view", "", "points"], rows, 3)


def _changes(summary: Json) -> Section:
    rows = [
        [name, view_name(view), change(found)]
        for name, candidate in summary["candidates"].items()
        for view in COMPRESSED
        if (found := candidate["changes"].get(view))
    ]
    return Section("Paired change from the incumbent", ["candidate", "view", "points"], rows, 2)


def _gates(summary: Json) -> Section:
    rows = []
    for name, candidate in summary["candidates"].items():
        for gate in candidate["gates"]:
            found, needs = f"{gate['value']} differ", "an explanation"
            if gate["metric"] in _FIGURES:
                show = _FIGURES[gate["metric"]]
                sign, limit = ("≥", gate["at_least"]) if gate["at_most"] is None else ("≤", gate["at_most"])
                found, needs = (
                    "-" if gate["value"] is None else show(gate["value"]),
                    f"{sign} {show(limit).removeprefix('lower bound ')}",
                )
            rows.append([name, gate["name"], gate["status"], found, needs])
    title = f"Gates, on {summary['rules']['metric']}"
    return Section(title, ["candidate", "gate", "", "found", "needs"], rows, 3)
