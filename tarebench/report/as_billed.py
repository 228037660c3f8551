"""The tables of the analyses that count costs in other ways, such as with failed calls."""

from dataclasses import replace
from functools import partial

from tarebench.analysis.summary import Billed, Summary
from tarebench.analysis.verdict_text import figure, percent, points
from tarebench.core.text import dollars
from tarebench.report.document import Section, by_arm


def billed_arms(summary: Summary) -> Section:
    """Left out while no fault or wait touched any arm."""
    arms = {name: arm.as_billed for name, arm in summary.arms.items() if arm.as_billed}
    amounts = [
        usd for of in arms.values() for usd in (of.cost_usd, of.fault_usd, of.estimated_usd, of.rewrite_usd)
    ]
    show = partial(dollars, among=amounts)

    def cells(seen: Billed) -> dict[str, str]:
        found = {"solved": f"{seen.solved}/{seen.trials}", "total cost": show(seen.cost_usd)}
        if any(arm.faulted_trials for arm in arms.values()):
            found["trials in which the provider or a tool failed"] = f"{seen.faulted_trials:,}"
            found["of those, not graded and counted as unsolved"] = f"{seen.lost_trials:,}"
            found["spent on failed calls and attempts"] = show(seen.fault_usd)
        if any(arm.estimated_usd for arm in arms.values()):
            found["of that, estimated because usage was lost"] = show(seen.estimated_usd)
        if any(arm.never_ran for arm in arms.values()):
            found["trials that never ran, counted as solved"] = f"{seen.never_ran:,}"
        if any(arm.rewrites for arm in arms.values()):
            found["calls whose cache expired during a wait"] = f"{seen.rewrites:,}"
            found["extra cost of filling the cache again"] = show(seen.rewrite_usd)
        return found

    section = by_arm("billed_arms", "As billed", {name: cells(seen) for name, seen in arms.items()})
    return section if len(section.rows) > 2 else replace(section, rows=[])


def billed_contrasts(summary: Summary) -> Section:
    rows = []
    for contrast in summary.contrasts:
        if not (billed := contrast.as_billed):
            continue
        shown = [(contrast.cost_per_solved_ratio, contrast.solve_rate_change)]
        for name, ratio, change in (
            ("as billed", billed.cost_per_solved_ratio, billed.solve_rate_change),
            ("had no cache\nexpired", contrast.rewrites_as_reads, contrast.solve_rate_change),
            ("as billed, had no\ncache expired", billed.rewrites_as_reads, billed.solve_rate_change),
        ):
            if ratio and (ratio, change) not in shown:
                shown.append((ratio, change))
                figures = figure(ratio, percent), figure(change, points, " points")
                label = f"{contrast.arm} vs {contrast.control}"
                rows.append([label, name, *(text.replace(" (", "\n(") for text in figures)])
    title = "The same comparison, with the costs counted in other ways"
    note = (
        'A verdict is given only if every row here supports it too. "As billed" includes what failures of '
        "the provider or a tool cost."
    )
    header = ["Contrast", "Counted", "Per solved task", "Solve rate"]
    return Section("billed_contrasts", title, header, rows, 2, [note])
