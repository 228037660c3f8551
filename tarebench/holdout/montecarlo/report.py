"""The holdout's Monte Carlo as a report. The summary stores its verdict and its tables."""

from collections.abc import Iterator
from dataclasses import replace

from tarebench.core.models import Json
from tarebench.core.text import plain
from tarebench.report.document import Document, Section

_NAMES = {
    "uncapped": "false alarms, whole costs",
    "capped": "false alarms, capped costs",
    "per_session": "cost per session",
    "per_task": "cost per task",
    "before_after": "before and after",
    "bias": "headline's error",
    "new_era": "new era found",
    "log_level": "removed, log of level",
    "level": "removed, as reported",
    "h8": "false alarms, h 8",
    "h12": "false alarms, h 12",
}
_SIGNED = ("per_session", "per_task", "before_after", "bias")
_MARKS = {"met": "", "within_error": "~", "missed": "missed"}


def _asking(summary: Json, *asks: str) -> list[Json]:
    return [each for each in summary["scenarios"].values() if each["asks"] in asks]


def verdict(summary: Json) -> str:
    return "\n".join(map(plain, _lines(summary)))


def _lines(summary: Json) -> Iterator[str]:
    head = f"Missed: {', '.join(summary['missed'])}" if summary["missed"] else "Every target is met"
    yield f"{head}. These are {summary['histories']:,} simulated histories with a known truth."
    if speed := _asking(summary, "speed"):
        yield (
            f"To show the effect, betting needs {summary['mean_share']:.2f} of bernstein's median sessions "
            f"as a geometric mean, and {max(each['share'] for each in speed):.2f} at most."
        )
    if errors := _asking(summary, "errors"):
        worst = max(each["figures"]["betting"]["value"] for each in errors)
        yield (
            f"Looking after every session, betting ever leaves out the true ratio in at most {worst:.1%} "
            f"of a scenario's histories, against a limit of {summary['alpha']:.0%}."
        )
    figures = [found for each in summary["scenarios"].values() for found in each["figures"].values()]
    if compared := [found["matches"] for found in figures if "matches" in found]:
        yield f"{sum(compared)} of {len(compared)} reference figures recur within simulation error."


def tables(summary: Json) -> list[Json]:
    return [section.table._asdict() for section in _sections(summary) if section.rows]


def _sections(summary: Json) -> list[Section]:
    return [_speed(summary), _errors(summary), _others(summary)]


def _cell(found: Json | None, key: str, form: str) -> str:
    return format(found[key], form) if found and found.get(key) is not None else "-"


def _speed(summary: Json) -> Section:
    rows = []
    for each in _asking(summary, "speed"):
        slow, fast = each["figures"]["bernstein"], each["figures"]["betting"]
        medians = [(slow, "published"), (slow, "value"), (fast, "value")]
        cells = [_cell(*pair, ",.0f") + "+" * (pair[0].get(pair[1]) == each["sessions"]) for pair in medians]
        rest = [f"{each['share']:.2f}", _cell(each, "forecast", ","), _MARKS[each["status"]]]
        rows.append([each["label"], *cells, *rest])
    header = ["Scenario", "distil", "bernstein", "betting", "Share", "Forecast", ""]
    return _marked(Section("speed", "Median sessions until the effect is shown", header, rows))


def _errors(summary: Json) -> Section:
    rows = [
        [each["label"], f"{each['sessions']:,}", f"{each['truth']:.3f}"]
        + [_cell(each["figures"].get(method), "value", ".1%") for method in ("bernstein", "betting")]
        + [_MARKS[each["status"]]]
        for each in _asking(summary, "errors")
    ]
    header = ["Scenario", "Sessions", "Truth", "bernstein", "betting", ""]
    return _marked(Section("errors", "Histories whose interval ever left out the true ratio", header, rows))


def _others(summary: Json) -> Section:
    rows = []
    for each in _asking(summary, "power", "mixture", "reasks", "rollout", "cuped", "cusum"):
        for index, (key, found) in enumerate(each["figures"].items()):
            form = "+.1%" if key in _SIGNED else ".1%"
            names = ["" if index else each["label"], _NAMES.get(key, f"shown by {key}")]
            cells = [
                _cell(found, "value", form),
                _cell(found, "published", form),
                _cell(found, "allowed", ".1%"),
            ]
            rows.append([*names, *cells, "" if found.get("matches", True) else "missed"])
    header = ["Scenario", "Figure", "Ours", "distil", "Allowed\ngap", ""]
    return _marked(Section("reference", "Beside distil's published Monte Carlo", header, rows, 2))


def _marked(section: Section) -> Section:
    """Without the last column, if no row has a mark in it."""
    if any(row[-1] for row in section.rows):
        return replace(section, header=[*section.header[:-1], "Status"])
    return replace(section, header=section.header[:-1], rows=[row[:-1] for row in section.rows])


def spelled_out(summary: Json, study: Json) -> Document:
    """The report, in which a label says what its percentages and prices are, by the study's settings."""
    stated, scenarios = study.get("scenarios", {}), {}
    for name, each in summary["scenarios"].items():
        scenario = stated.get(name) or stated.get(name.rpartition("/")[0])
        scenarios[name] = each | {"label": _label(each, scenario["world"])} if scenario else each
    return render(summary | {"scenarios": scenarios})


def _label(scenario: Json, world: Json) -> str:
    effect, held = f"{world['ratio'] - 1:+.0%}".replace("-", "\N{MINUS SIGN}"), f"{world['rate']:.0%}"
    parts = scenario["label"].split(", ")
    if scenario["asks"] == "speed" and effect not in parts:
        parts.insert(0, effect)
    words = {effect: f"Effect {effect}", held: f"{held} held out"}
    return ", ".join(words.get(part, part + " a session" * part.startswith("$")) for part in parts)


def render(summary: Json) -> Document:
    heading = f"{summary['experiment']}: SIMULATED, evidence about the statistics only"
    return Document(heading, _sections(summary), verdict=summary["verdict"], simulated=True)
