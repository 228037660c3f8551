"""The decisions of a summary: in a few sentences, and in one table."""

from collections import defaultdict
from collections.abc import Iterator

from tarebench.analysis.decision import (
    SMALLEST_SAVING,
    failed_gates,
    solve_rate_range,
    solves_fewer,
    solves_more,
)
from tarebench.analysis.summary import Contrast, Decision, Effect, Summary, UnknownReason
from tarebench.analysis.verdict_text import few_forks, figure, gate_lines, percent, points, qualifications
from tarebench.core.text import count, dollars, with_and
from tarebench.report.document import Section
from tarebench.stats.interval import MIN_TASKS

_TOO_LITTLE = f"cannot save {SMALLEST_SAVING:.0%}"
_DECISIONS: dict[Decision | None, str] = {
    "adopt": "adopt",
    "trade_off": "trade-off",
    "reject": "reject",
    "unknown": "can't tell yet",
}
_UNKNOWN: dict[UnknownReason | None, tuple[str, str]] = {
    "secondary": ("secondary", ""),
    "unfinished": ("run unfinished", ""),
    "too_few_tasks": ("too few tasks", "There are too few tasks to show a change in cost."),
    "never_acted": ("never acted", "Nothing that sets the arms apart ever acted, so any gap is noise."),
    "faults": ("faults or waits", "The answer depends on how faults and waits are counted."),
    "no_costs": ("no costs", "The rows hold no costs to compare."),
    "few_forks": ("seldom acted", "Each acted too seldom to show a change in cost."),
    "wide_intervals": ("may be chance", "The results allow both a saving and none."),
}
"""Each reason for an unknown: for the table, and as a sentence where it is not the whole run's."""


def what_to_do(summary: Summary) -> list[str]:
    """A line for each decision. Arms that share one share its line, and the table has their figures."""
    if not summary.complete:
        graded = f"{summary.blocks:,} of {summary.planned_blocks:,} blocks graded"
        return [f"Can't tell yet. The run is incomplete, with {graded}, so its figures are provisional."]
    if summary.tasks < MIN_TASKS:
        tasks = count(summary.tasks, "task")
        return [f"Can't tell yet. No verdict is possible with {tasks}: it takes at least {MIN_TASKS}."]
    groups = defaultdict(list)
    for contrast in sorted(summary.contrasts, key=lambda each: list(_DECISIONS).index(each.decision)):
        if contrast.primary:
            groups[contrast.decision, contrast.unknown_because].append(contrast)
    lines = [_line(summary, group) for group in groups.values()]
    narrow = any("these_tasks" in (each.cost_scope, each.quality_scope) for each in summary.contrasts)
    if narrow and any(decision != "unknown" for decision, _ in groups):
        lines.append(f"This holds for these {summary.tasks:,} tasks, and may not for others.")
    return lines


def _line(summary: Summary, group: list[Contrast]) -> str:
    first, *others = group
    names = with_and(arm_name(summary, each) for each in group)
    if first.decision == "unknown":
        seen = ""
        if not others and first.unknown_because == "wide_intervals":
            shown = f", and it {_solves(first)}" if _solve_words(first) else ""
            seen = f" So far it {_cost(first)}{shown}."
        return f"Can't tell yet for {names}. {_open(summary, group)}{seen}"
    if first.decision == "trade_off":
        if others:
            return f"{names} are trade-offs between cost and tasks solved. The table has any break-even."
        return f"{names} is a trade-off. {_trade_off(first)}"
    if first.decision == "adopt":
        if others:
            limit = f"{summary.margin * 100:g} tasks in 100"
            return f"Adopt any one of {names}. Each costs less per solved task, and loses under {limit}."
        return f"Adopt {names}. It {_cost(first)}, and {_solves(first)}."
    if others:
        faults = dict.fromkeys(_fault(summary, each) for each in group)
        return f"Reject {names}. Each {' or '.join(faults)}."
    return f"Reject {names}. It {_rejection(summary, first)}."


def _fault(summary: Summary, contrast: Contrast) -> str:
    if contrast.quality == "inferior":
        return "solves fewer tasks than the margin allows"
    if failed_gates(summary, contrast):
        return "fails a gate"
    return "costs more per solved task" if contrast.cost == "dearer" else _TOO_LITTLE


def _open(summary: Summary, group: list[Contrast]) -> str:
    reason = group[0].unknown_because
    if reason == "wide_intervals" and not all(summary.arms[each.arm].solved for each in group):
        return "Too few tasks were solved to compare the cost of one."
    if reason == "few_forks" and len(group) == 1 and group[0].forks:
        return few_forks(group[0].forks)
    return _UNKNOWN[reason][1]


def arm_name(summary: Summary, contrast: Contrast) -> str:
    return contrast.arm + (f" against {contrast.control}" if contrast.control != summary.control else "")


def _cost(contrast: Contrast) -> str:
    """Such as "costs 17% more per solved task than plain"."""
    ratio = contrast.cost_per_solved_ratio.value
    if ratio == 0:
        return f"costs less per solved task than {contrast.control}, which solved nothing"
    if ratio is None:
        return f"has no cost per solved task to compare with that of {contrast.control}"
    if ratio >= 10:
        return f"costs {ratio:,.0f} times as much per solved task as {contrast.control}"
    if abs(ratio - 1) < 0.005:
        return f"costs about the same per solved task as {contrast.control}"
    side = "less" if ratio < 1 else "more"
    return f"costs {abs(ratio - 1):.0%} {side} per solved task than {contrast.control}"


def _in_100(change: float) -> str:
    return f"{abs(change) * 100:.1f}".removesuffix(".0")


def _solves(contrast: Contrast) -> str:
    least, most = solve_rate_range(contrast)
    if most < 0:
        return f"solves fewer tasks: between {_in_100(most)} and {_in_100(least)} fewer in 100"
    if least > 0:
        return f"solves more tasks: at least {_in_100(least)} more in 100"
    return f"loses at most {_in_100(least)} tasks in 100"


def _rejection(summary: Summary, contrast: Contrast) -> str:
    if contrast.quality == "inferior":
        return f"{_solves(contrast)}, where the margin allows {summary.margin * 100:g}"
    if gates := failed_gates(summary, contrast):
        return f'fails the gate "{gates[0]}"'
    fewer = f", and {_solves(contrast)}" if solves_fewer(contrast) else ""
    if contrast.cost == "dearer":
        return _cost(contrast) + fewer
    return f"{_cost(contrast)}, which rules out a saving of {SMALLEST_SAVING:.0%}{fewer}"


def _trade_off(contrast: Contrast) -> str:
    change, least = contrast.cost_per_trial_change_usd, solve_rate_range(contrast)[0]
    if contrast.cost == "dearer":
        text = f"It {_cost(contrast)}, but {_solves(contrast)}."
    elif contrast.quality == "non_inferior":
        text = f'It {_cost(contrast)}, but has not passed the gate "{contrast.voided_by[0]}".'
    else:
        text = f"It {_cost(contrast)}, but {'solves' if solves_fewer(contrast) else 'may solve'} fewer tasks."
    if contrast.break_even_usd is None or change is None or change.high is None:
        return text if least >= 0 else f"{text} No saving per task is shown, so there is no break-even."
    amount = dollars(abs(change.high))
    if contrast.cost == "dearer":
        return f"{text} It adds at most {amount} a task, so it {_pays(contrast)}."
    lost = f"loses at most {_in_100(least)} in 100"
    return f"{text} It saves at least {amount} a task and {lost}, so it {_pays(contrast)}."


def _pays(contrast: Contrast) -> str:
    if contrast.cost == "dearer":
        return f"pays if a solved task is worth over {dollars(contrast.break_even_usd)}"
    return f"pays if a lost task costs you under {dollars(contrast.break_even_usd)}"


def decisions(summary: Summary) -> Section:
    """A row for each contrast, and under the table what qualifies it."""
    rows = [
        [
            f"{contrast.arm} vs {contrast.control}",
            f"{_DECISIONS[contrast.decision]}:\n{_grounds(summary, contrast)}",
            *effect_cells(contrast),
        ]
        for contrast in summary.contrasts
    ]
    header = ["Contrast", "Decision", "Per solved task", "Solve rate"]
    return Section("contrasts", "", header, rows, 2, list(_notes(summary)))


def effect_cells(effect: Effect) -> list[str]:
    """The change in cost per solved task and in solve rate, each above its interval."""
    found = figure(effect.cost_per_solved_ratio, percent), figure(effect.solve_rate_change, points, " points")
    return [text.replace(" (", "\n(") for text in found]


def _solve_words(contrast: Contrast) -> list[str]:
    return ["solves fewer"] * solves_fewer(contrast) + ["solves more"] * solves_more(contrast)


def _grounds(summary: Summary, contrast: Contrast) -> str:
    solves = _solve_words(contrast)
    if contrast.decision == "unknown":
        unclear = solves and contrast.unknown_because == "wide_intervals"
        return ", ".join(["cost unclear" if unclear else _UNKNOWN[contrast.unknown_because][0], *solves])
    found = [contrast.cost] if contrast.cost in ("cheaper", "dearer") else []
    words = [*found, *solves]
    if contrast.voided_by and contrast.cost != "dearer":
        words.append("fails a gate" if failed_gates(summary, contrast) else "gate undecided")
    elif contrast.cost == "cheaper" and contrast.quality == "inconclusive" and not solves_fewer(contrast):
        words.append("may solve fewer")
    grounds = ", ".join(words) or _TOO_LITTLE
    # The opening gives a lone trade-off's break-even.
    alone = sum(each.decision == "trade_off" for each in summary.contrasts) == 1
    return grounds if alone or contrast.break_even_usd is None else f"{grounds};\n{_pays(contrast)}"


def _notes(summary: Summary) -> Iterator[str]:
    if summary.tasks < MIN_TASKS:
        return
    arms = defaultdict(list)
    primary = [contrast for contrast in summary.contrasts if contrast.primary]
    for contrast in primary:
        text = qualifications(summary, contrast).strip()
        said = contrast.unknown_because == "few_forks" and len(primary) == 1
        if text and not said and contrast.unknown_because not in ("never_acted", "too_few_tasks"):
            arms[text].append(arm_name(summary, contrast))
    yield from (f"{', '.join(names)}: {text}" if len(primary) > 1 else text for text, names in arms.items())
    yield from gate_lines(summary, [gate for gate in summary.gates if gate.withheld])
