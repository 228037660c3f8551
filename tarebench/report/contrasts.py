"""The details of one contrast: its cross-checks, and its figures by category."""

from tarebench.analysis.summary import Contrast, Summary
from tarebench.analysis.verdict_text import figure, percent, points
from tarebench.core.text import dollars
from tarebench.report.document import Section, cell


def cross_checks(number: int, contrast: Contrast) -> Section:
    arm, control = contrast.only_arm_solved, contrast.only_control_solved
    rows = [
        ["discordant pairs", f"{arm} solved only by {contrast.arm}, {control} only by {contrast.control}"],
        ["exact McNemar", f"p = {contrast.mcnemar_p:.4f}"],
        ["Wald cross-check", figure(contrast.wald, points, " points")],
        ["bootstrap cross-check", figure(contrast.bootstrap, percent)],
    ]
    if left := contrast.leave_one_out:
        low, high = cell(left.low, percent), cell(left.high, percent)
        rows.append(
            ["leave one task out", f"{low} (no {left.low_without}) to {high} (no {left.high_without})"]
        )
    if acted := contrast.acted:
        text = f"{acted.trials} of {contrast.pairs} blocks, on {acted.tasks} of {contrast.tasks} tasks"
        if 0 < acted.tasks < contrast.tasks:
            there, elsewhere = cell(acted.ratio_where_acted, percent), cell(acted.ratio_elsewhere, percent)
            text += f": cost {there} on those, {elsewhere} elsewhere"
        rows.append(["the arms differed in", text])
    if gap := contrast.gap:
        parts = {"turns": gap.from_turns_usd, "cost per turn": gap.from_cost_per_turn_usd}
        rows.append(["cost gap per trial", dollars(gap.per_trial_usd, "+")])
        for label, split in (("by token class", gap.by_token_class), ("by turns", parts)):
            if lines := [f"{dollars(part, '+')} {name}" for name, part in split.items() if part]:
                rows.append([f"gap {label}", "\n".join(lines)])
    return Section(f"cross_checks:{number}", "", [f"{contrast.arm} vs {contrast.control}", ""], rows, 2)


def categories(number: int, summary: Summary, contrast: Contrast) -> Section:
    rows = [
        [
            name,
            "{0.solved} vs {1.solved} of {0.trials}".format(
                *(summary.arms[arm].categories[name] for arm in (contrast.arm, contrast.control))
            ),
            figure(effect.cost_per_solved_ratio, percent),
            figure(effect.solve_rate_change, points),
        ]
        for name, effect in contrast.categories.items()
    ]
    title = f"{contrast.arm} vs {contrast.control} by category (secondary)"
    return Section(
        f"categories:{number}", title, ["Category", "Solved", "Per solved task", "Solve rate"], rows
    )
