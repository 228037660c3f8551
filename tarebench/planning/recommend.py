"""The design that a plan recommends: its overrides, its price, and what it gives up, in plain words."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import replace

from tarebench.analysis.next_step import SPARE, budget_for
from tarebench.core.models import Frozen, Json
from tarebench.core.text import count, dollars
from tarebench.planning.cost import LikelyTrial, raised_limits
from tarebench.setup.benchmark import BenchmarkSetup
from tarebench.stats.power import Layout
from tarebench.stats.search import USUAL_MARGIN, Found, best
from tarebench.stats.simulate import World


class Recommendation(Frozen):
    tasks: int
    repeats: int
    margin: float
    on_these_tasks: bool
    chance: float
    """That an arm with the assumed saving is adopted. `plan` gives just this with the overrides."""
    likely_usd: float
    budget_usd: float
    """Enough for the run, with room to spare."""
    settings: Json
    """What differs from the experiment, by dotted key. Empty if it is good as it is."""
    overrides: tuple[str, ...]
    """The same, as KEY=VALUE."""
    text: tuple[str, ...]
    """What to run, and what that gives up."""


def choose(
    setup: BenchmarkSetup,
    trials: Mapping[str, LikelyTrial],
    world: World,
    now: Found,
    power: float,
) -> Recommendation | None:
    """`now` is the experiment as it stands. None if no design on the suite's tasks has the chance `power`."""
    raised, budget = raised_limits(setup, trials), setup.config.budget_usd
    limits = setup.experiment.limits.model_copy(update=raised)
    block = sum(trial.within(limits) for trial in trials.values())
    held = limits.cost_usd * len(trials) + setup.call_room

    def cost_of(blocks: int) -> float:
        return sum(trial.within(limits) * trial.missing(blocks) for trial in trials.values())

    def likely(found: Found) -> float:
        return cost_of(found.layout.tasks * found.layout.repeats)

    whole = replace(now.layout, tasks=_all_tasks(setup, now.layout.tasks))
    notes: list[str] = []
    found: Found | None = now
    stops = budget is not None and budget < likely(now) - block + held
    if now.chance < power or stops:
        blocks = None
        if budget is not None and block:
            blocks = bisect_right(range(1, 10**9), (budget - held) / SPARE, key=cost_of)
        found = best(world, whole, power, blocks)
        if blocks is not None and not (found and found.layout.margin <= max(whole.margin, USUAL_MARGIN)):
            better = best(world, whole, power)
            if better and not found:
                notes.append(
                    f"{_usd(budget)} is too little to show this saving, so what follows needs a budget of "
                    f"{_usd(budget_for(likely(better), held))}.{_larger_saving(world, whole, power, blocks)}"
                )
                found, budget = better, None
            elif better and found and better.layout.margin < found.layout.margin:
                notes.append(
                    f"{_usd(budget)} only pays for a wide margin. A margin of {better.layout.margin * 100:g} "
                    f"takes budget_usd={budget_for(likely(better), held)}."
                )
    if not found:
        return None
    layout, needed = found.layout, budget or budget_for(likely(found), held)
    settings = _changes(now.layout, layout) | {f"limits.{name}": value for name, value in raised.items()}
    # A free run needs no budget, and a design that stands needs no override for one.
    if needed != setup.config.budget_usd and (setup.config.budget_usd or (setup.provider.paid and settings)):
        settings["budget_usd"] = needed
    size = count(layout.tasks, "task") + (f" × {layout.repeats} repeats" if layout.repeats > 1 else "")
    price = f"about {_usd(float(f'{likely(found):.2g}'))}{'' if setup.provider.paid else ' on a real model'}"
    lead = (
        f"{'Run' if settings else 'Run it as it is:'} {size}, for {price}. If an arm truly saves "
        f"{(1 - world.ratio) * 100:.3g}%, the chance that the report says to adopt it is {found.chance:.0%}."
    )
    if stops:
        lead += " As the experiment stands, its budget is likely to stop it with no verdict."
    elif layout != now.layout:
        lead += f" As the experiment stands, it is {now.chance:.0%}."
    return Recommendation(
        tasks=layout.tasks,
        repeats=layout.repeats,
        margin=layout.margin,
        on_these_tasks=layout.on_these_tasks,
        chance=found.chance,
        likely_usd=likely(found),
        budget_usd=needed,
        settings=settings,
        overrides=tuple(f"{key}={str(value).lower()}" for key, value in settings.items()),
        text=(*notes, lead, *_given_up(now.layout, layout)),
    )


def _larger_saving(world: World, layout: Layout, power: float, blocks: int) -> str:
    for saving in (0.3, 0.4, 0.5):
        if 1 - saving < world.ratio and best(replace(world, ratio=1 - saving), layout, power, blocks):
            return (
                f" Yours can show a saving of {saving:.0%}: for that design, plan with --saving {saving:.0%}."
            )
    return ""


def _all_tasks(setup: BenchmarkSetup, chosen: int) -> int:
    """Without `suite.limit`. It is counted from the outline, so that nothing is downloaded."""
    suite = setup.suite
    return len(suite.model_copy(update={"limit": None}).outline()) if suite.limit == chosen else chosen


def _changes(old: Layout, new: Layout) -> Json:
    keys = {
        "tasks": "suite.limit",
        "repeats": "repeats",
        "margin": "analysis.margin",
        "on_these_tasks": "analysis.on_these_tasks",
    }
    return {key: getattr(new, name) for name, key in keys.items() if getattr(new, name) != getattr(old, name)}


def _given_up(old: Layout, new: Layout) -> Iterator[str]:
    wider = f", where the experiment allows {old.margin * 100:g}" if new.margin > old.margin else ""
    yield (
        f"The margin is {new.margin * 100:g}: an adopted arm may solve up to {new.margin * 100:g} fewer "
        f"tasks in 100{wider}. A smaller loss can go unseen."
    )
    if new.on_these_tasks:
        yield f"The answer holds for these {new.tasks:,} tasks only. Your next tasks may behave differently."
    elif new.fixed_tasks:
        yield f"The saving holds for tasks like these, but the margin for these {new.tasks:,} only."
    else:
        yield "The answer holds for other tasks like these too."


def _usd(amount: float | None) -> str:
    return dollars(amount, exact=True).removesuffix(".00")
