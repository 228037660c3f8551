"""A ceiling in words and tables. Rerouted tokens were still used, so they are never called saved."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from tarebench.core.models import Json
from tarebench.core.text import count, plain
from tarebench.studies.estimates.replay_report import table
from tarebench.studies.estimates.spend import dollars, omissions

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


def render(data: Json) -> RenderableType:
    return Group(*(Text(plain(part)) if isinstance(part, str) else part for part in _parts(data)))


def _parts(data: Json) -> Iterator[RenderableType]:
    if data.get("prices"):
        yield from _prices(data["prices"])
    if "calls" in data:
        yield from _calls(data)
    if "ceiling" in data:
        yield from _ceiling(data)
    yield (
        f"{_RUNGS[data['evidence']]} It assumes that the other model needs the same tokens and does the work "
        "as well, which only a run can show."
    )
    if "calls" in data:
        yield from omissions(data["coverage"]["unpriced_calls"], data["skipped"])


def _prices(prices: Json) -> Iterator[RenderableType]:
    rows = table("per million tokens", prices["from"], prices["to"], "gap")
    for name, each in prices["classes"].items():
        rows.add_row(
            name.replace("_", " "), dollars(each["from_usd"]), dollars(each["to_usd"]), _share(each["gap"])
        )
    yield from (rows, "", f"List prices on {prices['day']}. The gap is how much less {prices['to']} charges.")
    for name, above in prices["dearer_above"].items():
        yield f"{name} charges more once a prompt passes {above:,} tokens."
    yield ""


def _calls(data: Json) -> Iterator[RenderableType]:
    coverage, used = data["coverage"], data["units"]["used"]
    yield (
        f"{count(data['calls'], 'call')}, {dollars(data['spend_usd'])} at list prices. Coverage: "
        f"{_share(coverage['calls'])} of calls and {_share(coverage['tokens'])} of tokens have a price."
    )
    rows = table("", "calls", "work tokens", "cache tokens")
    for name, each in data["rerouted"].items():
        if each["calls"] or name != "unknown":
            rows.add_row(_MOVED[name], *(f"{number:,}" for number in each.values()))
    yield from ("", rows, "")
    if used is not None:
        yield f"Normalised units: {used:.1f}, where the same tokens with nothing rerouted would be 100."
    yield from ("", f"Were subagents routed to {data['to']}:", "")


def _ceiling(data: Json) -> Iterator[RenderableType]:
    rows, ceiling = table("factor", "share", "", labels=3), data["ceiling"]
    for name, (label, measured) in _FACTORS.items():
        if name in data["factors"]:
            origin = "stated" if name in data["stated"] else measured if "calls" in data else _ASSUMED[name]
            value = data["factors"][name]
            rows.add_row(label, "-" if value is None else _share(value), origin)
    yield from (rows, "")
    if ceiling["routing"] is None:
        yield "Routing's ceiling is unknown, since a factor could not be measured."
    else:
        yield f"Routing could take at most {_share(ceiling['routing'])} off the bill."
    if ceiling["combined"] is not None:
        yield f"With output cutting, at most {_share(ceiling['combined'])}: it acts on what routing leaves."


def _share(value: float | None) -> str:
    return "unknown" if value is None else f"{value:.1%}"
