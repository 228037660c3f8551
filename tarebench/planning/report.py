"""A benchmark's plan, for a terminal."""

from collections.abc import Iterator

from rich import box
from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from tarebench.core.models import Json
from tarebench.core.text import count, plain
from tarebench.stats.power import MAX_REPEATS, MAX_TASKS

_TOKENS = ("turns", "prompt_tokens", "output_tokens", "tool_tokens")


def render(plan: Json) -> RenderableType:
    size = [count(plan["tasks"], "task"), count(len(plan["arms"]), "arm"), count(plan["repeats"], "repeat")]
    heading = f"{plan['experiment']}: {' × '.join(size)} = {count(plan['trials'], 'trial')}"
    numbers = (Column(name, justify="right") for name in ("A trial", "Likely"))
    arms = Table("Arm", "Model", *numbers, "From", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, arm in plan["by_arm"].items():
        cells = name, arm["model"], f"${arm['trial_usd']:.4f}", _usd(arm["likely_usd"]), arm["source"]
        arms.add_row(*(Text(plain(cell)) for cell in cells))
    parts: list[RenderableType] = [Text(heading, "bold"), Text(), arms]
    for rows in (_dollars(plan), _power(plan), _assumptions(plan)):
        grid = Table.grid(Column(style="bold", width=16), Column(), padding=(0, 1))
        for label, text in rows:
            grid.add_row(label, Text(text))
        parts += [Text(), grid]
    warnings = [Text(f"Warning: {plain(warning)}", "yellow") for warning in plan["warnings"]]
    return Group(*parts, *([Text()] if warnings else []), *warnings)


def _usd(dollars: float) -> str:
    return f"${dollars:,.2f}"


def _dollars(plan: Json) -> Iterator[tuple[str, str]]:
    free = "" if plan["billed"] else " Simulated: nothing is billed."
    early = f" Looks cut that to {plan['share_run']:.0%} on average at best, if the assumptions hold."
    yield "Likely", f"{_usd(plan['likely_usd'])}.{free}{early if plan['share_run'] < 0.995 else ''}"
    worst = (
        f"{_usd(plan['worst_usd'])}, if every trial reaches limits.cost_usd={plan['trial_limit_usd']:g}. A "
        "trial's last call can pass that limit, and a broken call is billed on top."
    )
    if retries := plan["retries"]:
        worst += (
            f" Each retry after a fault has a limit of its own: {_usd(plan['worst_with_retries_usd'])} if "
            f"every trial takes retries={retries}."
        )
    yield "Worst case", worst
    if plan["budget_usd"] is None:
        yield "Budget", "None. Set budget_usd for a hard cap on all of that."
    else:
        yield "Budget", f"{_usd(plan['budget_usd'])} caps all of that: no call is sent that could pass it."


def _power(plan: Json) -> Iterator[tuple[str, str]]:
    saving, change, power = (plan["assumptions"][name]["value"] for name in ("saving", "change", "power"))
    looks = ", ".join(f"{look['alpha']:.2g} at {count(look['blocks'], 'block')}" for look in plan["looks"])
    design = (
        f"Margin {plan['margin'] * 100:g} points{', on these tasks alone' if plan['fixed_tasks'] else ''}. "
        f"Alpha {plan['alpha']:g} over {count(len(plan['contrasts']), 'contrast')}, each tested at {looks}."
    )
    yield "Design", design
    chances = plan["chances"]
    truth = f"{change * 100:+g} points of solve rate" if change else "an equal solve rate"
    chance = (
        f"{chances['saves']:.0%} for an arm that truly saves {saving * 100:g}% at {truth} "
        f"(cheaper {chances['cheaper']:.0%}, non-inferior {chances['non_inferior']:.0%})."
    )
    yield "Chance of saves", chance
    least, margin, identical = plan["smallest_saving"], plan["smallest_margin"], plan["margin_if_identical"]
    likely = f"with a chance of {power:.0%}"
    shown = f"{max(least, 0.01):.0%}" if least else "No saving"
    yield "Smallest saving", f"{shown} reads cheaper {likely}."
    shown = f"{margin * 100:.1f} points" if margin else "No margin"
    same = f" Identical outcomes show {identical * 100:.1f}." if identical else ""
    yield "Smallest margin", f"{shown} reads non-inferior {likely}.{same}"
    if not saving or change <= -plan["margin"]:
        yield "Needed", "Such an arm does not save, so no sample would show that it does."
        return
    tasks, repeats = plan["tasks_needed"], plan["repeats_needed"]
    wide = f"about {count(tasks, 'task')}" if tasks else f"over {MAX_TASKS:,} tasks"
    deep = (
        f"or {plan['tasks']:,} × {repeats}."
        if repeats
        else f"and {MAX_REPEATS} repeats of these are too few."
    )
    yield "Needed", f"For saves {likely}: {wide} × {count(plan['repeats'], 'repeat')}, {deep}"


def _assumptions(plan: Json) -> Iterator[tuple[str, str]]:
    """As options, so that any of them can be copied and changed."""
    tokens = any(arm["source"] == "assumed tokens" for arm in plan["by_arm"].values())
    for source, label in (("stated", "Stated"), ("pilot", "From the pilot"), ("default", "Assumed")):
        if options := [
            f"--{name.replace('_', '-')}={round(each['value'], 3)}"
            for name, each in plan["assumptions"].items()
            if each["source"] == source and (tokens or name not in _TOKENS)
        ]:
            yield label, " ".join(options)
