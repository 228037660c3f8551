"""The report on a ceiling. Rerouted tokens were still used, so they are never called saved."""

from tarebench.core.models import Json
from tarebench.core.text import count, dollars
from tarebench.report.document import Document, Section, cell
from tarebench.studies.estimates.spend import estimates, omissions

_FACTORS = {
    "subagent_share": ("subagent share", "subagents' part of the bill"),
    "price_gap": ("price gap", "on the routable tokens"),
    "routable_share": ("routable share", "of subagents' bill, above the target's price"),
    "cutting": ("output cutting", "if all tool output were gone"),
}
_ASSUMED = {"price_gap": "the widest of any class", "routable_share": "assumed: all of it"}
_MOVED = {
    "cheaper": "rerouted to a cheaper model",
    "dearer": "rerouted to a dearer model",
    "unchanged": "not rerouted",
    "unknown": "parent or price unknown",
}
_RUNGS = {
    "A": "Rung A: list prices and what you state, with no run behind them.",
    "B": "Rung B: observed tokens, repriced, with no control arm.",
    "simulated": "Simulated: these calls test the harness, and say nothing about a real model.",
    "unverified": "Unverified: nobody has said what real model served these calls.",
}


def render(data: Json) -> Document:
    sections = [_prices(data["prices"])] if data.get("prices") else []
    notes = [
        f"{_RUNGS[data['evidence']]} It assumes that the other model needs the same tokens and does the work "
        "as well, which only a run can show."
    ]
    if "calls" in data:
        sections.append(_calls(data))
        notes += omissions(data["coverage"]["unpriced_calls"], data["skipped"])
    if "ceiling" not in data:
        return Document("", sections, notes)
    warnings = estimates(data["coverage"]["estimated_calls"]) if "calls" in data else []
    return Document("", [*sections, _factors(data)], notes, warnings, _verdict(data["ceiling"]))


def _prices(prices: Json) -> Section:
    rows = [
        [
            name.replace("_", " "),
            *(dollars(each[key], exact=True) for key in ("from_usd", "to_usd")),
            _share(each["gap"]),
        ]
        for name, each in prices["classes"].items()
    ]
    notes = [f"List prices on {prices['day']}. The gap is how much less {prices['to']} charges."]
    for name, above in prices["dearer_above"].items():
        notes.append(f"{name} charges more once a prompt passes {above:,} tokens.")
    return Section("prices", "", ["per million tokens", prices["from"], prices["to"], "gap"], rows, 1, notes)


def _calls(data: Json) -> Section:
    coverage, used = data["coverage"], data["units"]["used"]
    about = "about " if coverage["estimated_calls"] else ""
    notes = [
        f"{count(data['calls'], 'call')}, {about}{dollars(data['spend_usd'])} at list prices. Coverage: "
        f"{_share(coverage['calls'])} of calls and {_share(coverage['tokens'])} of tokens have a price."
    ]
    if used is not None:
        notes.append(
            f"Normalised units: {used:.1f}, where the same tokens with nothing rerouted would be 100."
        )
    rows = [
        [_MOVED[name], *(f"{number:,}" for number in each.values())]
        for name, each in data["rerouted"].items()
        if each["calls"] or name != "unknown"
    ]
    return Section("calls", "", ["", "calls", "work tokens", "cache tokens"], rows, 1, notes)


def _factors(data: Json) -> Section:
    rows = []
    for name, (label, measured) in _FACTORS.items():
        if name in data["factors"]:
            origin = "stated" if name in data["stated"] else measured if "calls" in data else _ASSUMED[name]
            rows.append([label, cell(data["factors"][name], _share), origin])
    title = f"Were subagents routed to {data['to']}:" if "calls" in data else ""
    return Section("factors", title, ["factor", "share", ""], rows, 3)


def _verdict(ceiling: Json) -> str:
    text = f"Routing could take at most {_share(ceiling['routing'])} off the bill."
    if ceiling["routing"] is None:
        text = "Routing's ceiling is unknown, since a factor could not be measured."
    if ceiling["combined"] is not None:
        text += (
            f"\nWith output cutting, at most {_share(ceiling['combined'])}: it acts on what routing leaves."
        )
    return text


def _share(value: float | None) -> str:
    return "unknown" if value is None else f"{value:.1%}"
