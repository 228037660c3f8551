"""The most that routing and output cutting could take off a bill, if nothing else changed."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import date

from tarebench.core.errors import InputError
from tarebench.core.ladder import RUNGS, Rung
from tarebench.core.models import Json
from tarebench.core.prices import TOKEN_CLASSES, Catalog
from tarebench.studies.estimates.spend import Coverage, Spent

DIRECTIONS = ("cheaper", "dearer", "unchanged", "unknown")


@dataclass(frozen=True)
class Factors:
    subagent_share: float | None = None
    """Of the bill."""
    price_gap: float | None = None
    """How much less the cheaper model charges for the same tokens."""
    routable_share: float | None = None
    """Of the subagents' bill."""
    cutting: float | None = None
    """The share of the bill that output cutting removes."""

    def stated(self) -> dict[str, float]:
        return {name: value for name, value in asdict(self).items() if value is not None}


def compose(factors: dict[str, float | None]) -> Json:
    """Cutting acts on what routing leaves, so the two do not add."""
    parts = [factors.get(name) for name in ("subagent_share", "price_gap", "routable_share")]
    share, gap, routable = parts
    routing = 0.0 if 0 in parts else share and gap and routable and share * gap * routable
    cutting = factors.get("cutting")
    both = None if routing is None or cutting is None else 1 - (1 - routing) * (1 - cutting)
    return {"routing": routing, "cutting": cutting, "combined": both}


def price_gap(catalog: Catalog, start: str, target: str, day: date) -> Json:
    names = catalog.resolve(start), catalog.resolve(target)
    before, after = (catalog.models[name].price(day) for name in names)
    classes = {}
    for name in TOKEN_CLASSES:
        old, new = getattr(before, name), getattr(after, name)
        classes[name] = {"from_usd": old, "to_usd": new, "gap": 1 - new / old if old else None}
    tiers = {n: p.long_prompt.above for n, p in zip(names, (before, after), strict=True) if p.long_prompt}
    return {"from": names[0], "to": names[1], "day": str(day), "classes": classes, "dearer_above": tiers}


def from_prices(prices: Json | None, given: Factors) -> Json:
    """Rung A: list prices, and factors that the user states."""
    factors: dict[str, float | None] = dict(given.stated())
    data: Json = {"schema": 1, "evidence": "A", "prices": prices, "stated": list(factors)}
    if not factors:
        return data
    if prices and given.price_gap is None:
        # Whatever the mix of tokens, no gap is wider than that of the widest class.
        gaps = [each["gap"] for each in prices["classes"].values() if each["gap"] is not None]
        factors["price_gap"] = max([0.0, *gaps])
    for name in ("subagent_share", "price_gap"):
        if name not in factors:
            other = "two models" if name == "price_gap" else "a folder of transcripts to measure it"
            raise InputError(f"The ceiling needs --{name.replace('_', '-')}, or {other}.")
    factors.setdefault("routable_share", 1.0)
    return data | {"factors": factors, "ceiling": compose(factors)}


def from_calls(calls: Iterable[Spent], target: str, given: Factors) -> Json:
    """Rung B: the factors as recorded calls show them, unless the user states one."""
    coverage, outputs = Coverage(), _ToolOutput()
    usd: dict[str, float] = dict.fromkeys(
        ("all", "subagents", "routable", "routed", "outputs", "compared", "unrouted"), 0.0
    )
    moved = {direction: Counter(calls=0, work_tokens=0, cache_tokens=0) for direction in DIRECTIONS}
    evidence: Rung = "B"
    for spent in calls:
        coverage.add(spent)
        evidence = min(evidence, spent.evidence, key=RUNGS.index)
        cost, unrouted = spent.cost_usd, _repriced(spent, spent.intended)
        work = spent.usage.input + spent.usage.output
        cached = spent.usage.prompt - spent.usage.input
        moved[_direction(spent, unrouted)].update(calls=1, work_tokens=work, cache_tokens=cached)
        if cost is None:
            continue
        usd["all"] += cost
        usd["outputs"] += outputs.dollars(spent)
        if unrouted is not None:
            usd["compared"] += cost
            usd["unrouted"] += unrouted
        if spent.subagent:
            usd["subagents"] += cost
            if (routed := _repriced(spent, target)) is not None and routed < cost:
                usd["routable"] += cost
                usd["routed"] += routed

    def share(part: float, whole: str) -> float | None:
        return part / usd[whole] if usd[whole] else None

    measured = {
        "subagent_share": share(usd["subagents"], "all"),
        "price_gap": share(usd["routable"] - usd["routed"], "routable"),
        "routable_share": share(usd["routable"], "subagents"),
        "cutting": share(usd["outputs"], "all"),
    }
    factors = measured | given.stated()
    return {
        "schema": 1,
        "evidence": evidence,
        **coverage.to_dict(),
        "to": target,
        "stated": list(given.stated()),
        "measured": measured,
        "factors": factors,
        "ceiling": compose(factors),
        "units": {"unrouted": 100, "used": share(100 * usd["compared"], "unrouted")},
        "rerouted": {direction: dict(tokens) for direction, tokens in moved.items()},
    }


def _repriced(spent: Spent, model: str | None) -> float | None:
    """The same tokens at another model's prices."""
    catalog = spent.catalog
    if spent.cost_usd is None or not model or not (name := catalog.find(model)):
        return None
    if name == catalog.find(spent.model):
        return spent.cost_usd
    try:
        moved = (charge.model_copy(update={"model": name}) for charge in spent.charges)
        return sum(charge.dollars(catalog, spent.at.date()) for charge in moved)
    except InputError:  # The model had no price on that day.
        return None


def _direction(spent: Spent, unrouted: float | None) -> str:
    if spent.cost_usd is None or unrouted is None:
        return "unchanged" if spent.model == spent.intended else "unknown"
    return "unchanged" if unrouted == spent.cost_usd else "cheaper" if spent.cost_usd < unrouted else "dearer"


class _ToolOutput:
    """Whatever a prompt gains beyond the last reply is taken for tool output, so no content is needed."""

    def __init__(self) -> None:
        self._threads: dict[object, tuple[int, int, int]] = {}

    def dollars(self, spent: Spent) -> float:
        if not spent.charges or not (charge := spent.charges[-1]).usage.prompt:
            return 0.0
        usage, thread = charge.usage, (spent.thread, charge.model)
        before, replied, held = self._threads.get(thread, (usage.prompt, 0, 0))
        new = max(usage.prompt - before - replied, 0)
        # A prompt that shrank was compacted, and its old outputs are gone.
        held = held + new if usage.prompt >= before else 0
        self._threads[thread] = usage.prompt, usage.output, held
        try:
            by_class = spent.catalog.models[charge.model].dollars(usage, spent.at.date())
        except (KeyError, InputError):
            return 0.0
        prompt_usd, unread = sum(by_class.values()) - by_class["output"], usage.prompt - usage.cache_read
        # New output is in the part that the cache did not serve. The older is spread over the remainder.
        fresh = min(new, unread)
        fresh_usd = (prompt_usd - by_class["cache_read"]) * fresh / max(unread, 1)
        older_usd = (prompt_usd - fresh_usd) * (held - fresh) / max(usage.prompt - fresh, 1)
        return charge.factor * (fresh_usd + older_usd)
