"""What a report says, as tables of plain text. The terminal and Markdown lay out the same ones."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from tarebench.analysis.summary import ArmSummary, Billed, CheckResult, Contrast, Delegation, Summary
from tarebench.analysis.verdict_text import (
    SIMULATED_HEADING,
    exploratory,
    figure,
    percent,
    points,
    reading,
    span,
)
from tarebench.analysis.verdict_text import dollars as dollars
from tarebench.core.text import count

_LISTED = 20
_EVIDENCE = {
    "simulated": SIMULATED_HEADING,
    "unverified": "unverified",
    "C": "evidence C, a real model on a constructed suite",
    "D": "evidence D, a real model on real tasks",
    "E": "evidence E, a real model on real tasks with quality held",
}


class Section(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1
    """How many columns on the left hold words. The others hold figures."""


def heading(summary: Summary) -> str:
    name = "Imported rows" if summary.imported else summary.experiment
    standing = ", registered" if summary.registered else ", exploratory" if exploratory(summary) else ""
    return f"{name}: {_EVIDENCE.get(summary.evidence, f'evidence {summary.evidence}')}{standing}"


def notes(summary: Summary) -> Iterator[str]:
    size = f"{count(summary.tasks, 'task')}, {count(summary.blocks, 'block')}."
    spend = (
        f"{'Simulated spend' if summary.evidence == 'simulated' else 'Spend'} {dollars(summary.spend_usd)}"
    )
    if summary.unknown_calls:
        spend += (
            f", and {count(summary.unknown_calls, 'row' if summary.imported else 'call')} of unknown cost"
        )
        spend += f" (at most {dollars(summary.spend_upper_usd)} in all)" if summary.spend_upper_usd else ""
    yield f"{size} {spend if summary.spend_usd or summary.spend_upper_usd is not None else 'No costs'}."
    if primary := [contrast for contrast in summary.contrasts if contrast.primary]:
        level = f"Intervals are {100 * (1 - primary[0].alpha):.4g}%"
        shared = primary[0].alpha < summary.alpha
        yield level + (f", so that all verdicts together hold at {1 - summary.alpha:.1%}." if shared else ".")
    if summary.dropped:
        first = summary.dropped[0]
        more = ", and others" if len(summary.dropped) > 1 else ""
        yield f"{count(len(summary.dropped), 'block')} left every arm: {first.task} ({first.reason}){more}."
    if summary.retried_blocks:
        retried = count(summary.retried_blocks, "dropped block")
        yield f"Retried on request: {retried}. Earlier attempts stay billed."


def sections(summary: Summary, full: bool) -> list[Section]:
    found = [_arms(summary), _contrasts(summary), _billed_arms(summary), _billed_contrasts(summary)]
    found += [_gates(summary), _policies(summary), _composition(summary)]
    found += [*([] if full else [_served(summary)]), _delegation(summary), _claims(summary)]
    if full:
        found += [_mediators(summary), _endings(summary)]
        for contrast in summary.contrasts:
            found += [_details(contrast), _categories(summary, contrast)]
        looks = [
            [str(look.number), "stop" if look.stopped else "go on", f"{look.blocks:,}", f"{look.alpha:.4f}"]
            for look in summary.looks
        ]
        dropped = [[block.task, block.repeat, block.reason] for block in summary.dropped[:_LISTED]]
        cut = f" (the first {_LISTED}; the JSON lists all)" if len(summary.dropped) > _LISTED else ""
        found.append(Section("Interim looks", ["Look", "Decision", "Blocks", "Alpha"], looks, 2))
        found.append(Section(f"Blocks left out{cut}", ["Task", "Repeat", "Reason"], dropped, 3))
    return [section for section in found if section.rows]


def _show(value: float | None, show: Callable[[float], str]) -> str:
    return "-" if value is None else show(value)


def _arms(summary: Summary) -> Section:
    rows = [
        [
            name,
            f"{arm.solved}/{arm.trials}",
            _show(arm.solve_rate.value, "{:.1%}".format),
            dollars(arm.cost_usd),
            dollars(arm.cost_per_solved_usd),
        ]
        for name, arm in summary.arms.items()
    ]
    return Section("", ["Arm", "Solved", "Rate", "Cost", "Per solved task"], rows)


def _contrasts(summary: Summary) -> Section:
    rows = [
        [
            f"{contrast.arm} vs {contrast.control}" + ("" if contrast.primary else "\n(secondary)"),
            ("SAVES: " if contrast.saves else "") + reading(contrast).replace(", ", ",\n"),
            figure(contrast.cost_per_solved_ratio, percent).replace(" (", "\n("),
            figure(contrast.solve_rate_change, points, " points").replace(" (", "\n("),
        ]
        for contrast in summary.contrasts
    ]
    return Section("", ["Contrast", "Reading", "Per solved task", "Solve rate"], rows, 2)


def _billed_arms(summary: Summary) -> Section:
    """Left out while no fault or wait touched any arm."""

    def cells(seen: Billed) -> dict[str, str]:
        found = {"solved": f"{seen.solved}/{seen.trials}", "cost": dollars(seen.cost_usd)}
        if seen.faulted_trials:
            found["trials with a fault"] = f"{seen.faulted_trials:,}"
            found["of which left without a grade"] = f"{seen.lost_trials:,}"
            found["spent on failed calls and attempts"] = dollars(seen.fault_usd)
        if seen.estimated_usd:
            found["of which estimated, for lost usage"] = dollars(seen.estimated_usd)
        if seen.never_ran:
            found["never ran, and taken as solved"] = f"{seen.never_ran:,}"
        if seen.rewrites:
            found["cache rewrites after a wait"] = f"{seen.rewrites:,}"
            found["their cost beyond a read"] = dollars(seen.rewrite_usd)
        return found

    columns = {name: cells(arm.as_billed) for name, arm in summary.arms.items() if arm.as_billed}
    section = _by_arm("As billed", columns, "0")
    return section if len(section.rows) > 2 else section._replace(rows=[])


def _billed_contrasts(summary: Summary) -> Section:
    rows = []
    for contrast in summary.contrasts:
        if not (billed := contrast.as_billed):
            continue
        shown = [(contrast.cost_per_solved_ratio, contrast.solve_rate_change)]
        for name, ratio, change in (
            ("as billed", billed.cost_per_solved_ratio, billed.solve_rate_change),
            ("rewrites as reads", contrast.rewrites_as_reads, contrast.solve_rate_change),
            ("as billed,\nrewrites as reads", billed.rewrites_as_reads, billed.solve_rate_change),
        ):
            if ratio and (ratio, change) not in shown:
                shown.append((ratio, change))
                figures = figure(ratio, percent), figure(change, points, " points")
                label = f"{contrast.arm} vs {contrast.control}"
                rows.append([label, name, *(text.replace(" (", "\n(") for text in figures)])
    return Section(
        "A finding must also hold here", ["Contrast", "Analysis", "Per solved task", "Solve rate"], rows, 2
    )


def _gates(summary: Summary) -> Section:
    rows = [
        [
            gate.name + (f" ({', '.join(gate.categories)})" if gate.categories else ""),
            f"{gate.arm} vs {gate.control}",
            "\n".join(map(_check, gate.checks)),
            gate.status,
        ]
        for gate in summary.gates
    ]
    return Section("", ["Gate", "Contrast", "Checks", "Result"], rows, 4)


def _check(check: CheckResult) -> str:
    name, show = ("solve rate", points) if check.metric == "solve_rate_change" else ("cost", percent)
    found = _show(check.estimate.value, show) if check.bound == "value" else span(check.estimate, show)
    needs = f"≤ {show(check.at_most)}" if check.at_most is not None else f"≥ {_show(check.at_least, show)}"
    return f"{name} {found}, needs {needs}"


def _by_arm(title: str, columns: Mapping[str, Mapping[str, str]], absent: str) -> Section:
    names = dict.fromkeys(name for cells in columns.values() for name in cells)
    rows = [[name, *(cells.get(name, absent) for cells in columns.values())] for name in names]
    return Section("", [title, *columns], [row for row in rows if set(row[1:]) != {"-"}])


def _counted(label: str, counts: Iterable[tuple[str, int]]) -> dict[str, str]:
    return {label.format(name): f"{number:,}" for name, number in counts}


def _mediators(summary: Summary) -> Section:
    def cells(arm: ArmSummary) -> dict[str, str]:
        seen = arm.mediators
        return {
            "solve rate (Wilson)": span(arm.solve_rate, "{:.0%}".format),
            "turns per trial": _show(seen.turns_per_trial, "{:.1f}".format),
            "cost per turn": dollars(seen.cost_per_turn_usd),
            "tokens per solved task": _show(seen.tokens_per_solved, "{:,.0f}".format),
            **_counted("{} tokens", seen.tokens.items()),
            "seconds per trial": _show(seen.seconds_per_trial, "{:,.1f}".format),
            "latency per turn": _show(seen.latency_per_turn_s, "{:.2f} s".format),
            "rate-limit errors": _show(seen.rate_limit_errors, "{:,}".format),
            "rework rate": _show(seen.rework_rate, "{:.1%}".format),
            **_counted("turns on {}", seen.models_served.items()),
            **_counted("{} acted", seen.actions.items()),
        }

    return _by_arm("Mediators", {name: cells(arm) for name, arm in summary.arms.items()}, "-")


def _served(summary: Summary) -> Section:
    """Left out while one model answered everything. The full report has it among the mediators."""
    columns = {
        name: _counted("{}", arm.mediators.models_served.items()) for name, arm in summary.arms.items()
    }
    section = _by_arm("Turns served by", columns, "0")
    return section if len(section.rows) > 1 else section._replace(rows=[])


def _delegation(summary: Summary) -> Section:
    def cells(seen: Delegation | None) -> dict[str, str]:
        if seen is None:
            return {}
        counts = seen.model_dump(include={"spawns", "downshifted", "upshifted", "not_honoured"})
        return {
            **{name.replace("_", " "): f"{number:,}" for name, number in counts.items()},
            **_counted("reason: {}", seen.reasons.items()),
            "subagents' cost": dollars(seen.subagent_usd),
            "parent's cost": dollars(seen.parent_usd),
            "of which coordination": dollars(seen.coordination_usd),
        }

    return _by_arm(
        "Delegation", {name: cells(arm.mediators.delegation) for name, arm in summary.arms.items()}, "-"
    )


def _claims(summary: Summary) -> Section:
    def cells(name: str, arm: ArmSummary) -> dict[str, str]:
        if not (claims := arm.mediators.claims):
            return {}
        return {
            "cost, by the agent": dollars(claims.get("cost_usd")),
            "cost, by the meter": dollars(arm.cost_usd),
            "tokens saved, by the tool": _show(claims.get("tokens_saved"), "{:,.0f}".format),
            **{
                f"bill per trial against {each.control}": dollars(each.gap.per_trial_usd, "+")
                for each in summary.contrasts
                if each.arm == name and each.gap and "tokens_saved" in claims
            },
        }

    return _by_arm(
        "Claimed and measured", {name: cells(name, arm) for name, arm in summary.arms.items()}, "-"
    )


def _policies(summary: Summary) -> Section:
    rows = [
        [
            policy.name,
            f"{policy.solved}/{policy.trials}",
            dollars(policy.cost_usd),
            dollars(policy.cost_per_solved_usd),
        ]
        for policy in summary.policies
    ]
    return Section(
        "Estimates from the same rows, never run", ["Policy", "Solved", "Cost", "Per solved task"], rows
    )


def _composition(summary: Summary) -> Section:
    rows = []
    if found := summary.composition:
        rows = [
            ["each alone", f"{_show(found.first, percent)} and {_show(found.second, percent)}"],
            ["both, if they compose", _show(found.predicted, percent)],
            ["both, as measured", _show(found.observed, percent)],
            ["measured against composed", figure(found.interaction, percent)],
        ]
    return Section("", ["Do the savings compose? (secondary)", "Per solved task"], rows)


def _endings(summary: Summary) -> Section:
    columns = {
        name: _counted("{}", arm.endings.items())
        | _counted("{} (not graded)" if summary.rules > 1 else "{} (not counted)", arm.faults.items())
        for name, arm in summary.arms.items()
    }
    return _by_arm("Endings", columns, "0")


def _details(contrast: Contrast) -> Section:
    arm, control = contrast.only_arm_solved, contrast.only_control_solved
    rows = [
        ["discordant pairs", f"{arm} solved only by {contrast.arm}, {control} only by {contrast.control}"],
        ["exact McNemar", f"p = {contrast.mcnemar_p:.4f}"],
        ["Wald cross-check", figure(contrast.wald, points, " points")],
        ["bootstrap cross-check", figure(contrast.bootstrap, percent)],
    ]
    if left := contrast.leave_one_out:
        low, high = _show(left.low, percent), _show(left.high, percent)
        rows.append(
            ["leave one task out", f"{low} (no {left.low_without}) to {high} (no {left.high_without})"]
        )
    if acted := contrast.acted:
        text = f"{acted.trials} of {contrast.pairs} blocks, on {acted.tasks} of {contrast.tasks} tasks"
        if 0 < acted.tasks < contrast.tasks:
            there, elsewhere = _show(acted.ratio_where_acted, percent), _show(acted.ratio_elsewhere, percent)
            text += f": cost {there} on those, {elsewhere} elsewhere"
        rows.append(["the arms differed in", text])
    if gap := contrast.gap:
        parts = {"turns": gap.from_turns_usd, "cost per turn": gap.from_cost_per_turn_usd}
        rows.append(["cost gap per trial", dollars(gap.per_trial_usd, "+")])
        for label, split in (("by token class", gap.by_token_class), ("by turns", parts)):
            if lines := [f"{dollars(part, '+')} {name}" for name, part in split.items() if part]:
                rows.append([f"gap {label}", "\n".join(lines)])
    return Section("", [f"{contrast.arm} vs {contrast.control}", ""], rows, 2)


def _categories(summary: Summary, contrast: Contrast) -> Section:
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
    return Section(title, ["Category", "Solved", "Per solved task", "Solve rate"], rows)
