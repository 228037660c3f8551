"""The report on a benchmark, or on rows from elsewhere."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from rich.console import RenderableType

from tarebench.analysis.decision import with_decisions
from tarebench.analysis.summary import (
    ArmSummary,
    Billed,
    CheckResult,
    Contrast,
    Delegation,
    Known,
    Summary,
    TierPolicy,
)
from tarebench.analysis.verdict_text import (
    SIMULATED_HEADING,
    exploratory,
    figure,
    percent,
    points,
    reuse_lines,
    span,
    stopped_early,
)
from tarebench.core.text import count, dollars
from tarebench.report import causes
from tarebench.report.coupling import coupling
from tarebench.report.decision import decisions, what_to_do
from tarebench.report.document import Document, Opening, Section, cell
from tarebench.report.limits import cut_short
from tarebench.report.markdown import to_markdown
from tarebench.report.next_step import Origin, what_next
from tarebench.report.scopes import scopes

_LISTED = 20
_EXPLORATORY = "Exploratory: the design was not fixed beforehand, so it may follow the data."
_EVIDENCE = {
    "simulated": SIMULATED_HEADING,
    "unverified": "unverified",
    "C": "evidence C, a real model on a constructed suite",
    "D": "evidence D, a real model on real tasks",
    "E": "evidence E, a real model on real tasks with quality held",
}


def document(summary: Summary, full: bool = True, origin: Origin | None = None) -> Document:
    """`full` keeps the details: mediators, endings, cross-checks, categories and the verdict."""
    summary = with_decisions(summary)
    main = (decisions, scopes, _arms, _billed_arms, _billed_contrasts, _gates, _policies, _composition)
    sections = [build(summary) for build in (*main, coupling, _uses, _served, _delegation, _claims)]
    sections[2:2] = causes.tables(summary)
    details = [_mediators(summary), _endings(summary)]
    for number, contrast in enumerate(summary.contrasts):
        details += [_cross_checks(number, contrast), _categories(number, summary, contrast)]
    sections += [replace(each, detail=True) for each in (*details, _looks(summary), _dropped(summary))]
    notes, simulated = list(_notes(summary)), summary.evidence == "simulated"
    opening = _opening(summary, origin)
    found = Document(
        _heading(summary),
        sections,
        notes,
        [*summary.warnings, *cut_short(summary, origin.manifest.experiment.limits if origin else None)],
        summary.verdict,
        simulated,
        opening,
        lead="\n".join([_EXPLORATORY] * exploratory(summary) + list(reuse_lines(summary))),
        verdict_is_detail=True,
    )
    return found if full else found.brief()


def render(summary: Summary, full: bool = False) -> RenderableType:
    return document(summary, full)


def markdown(summary: Summary, full: bool = False) -> str:
    return to_markdown(document(summary, full))


def _opening(summary: Summary, origin: Origin | None) -> Opening:
    return Opening(
        what_to_do=what_to_do(summary),
        why=causes.why(summary),
        what_next=what_next(summary, origin),
    )


def _heading(summary: Summary) -> str:
    name = "Imported rows" if summary.imported else summary.experiment
    standing = ", registered" if summary.registered else ", exploratory" if exploratory(summary) else ""
    if summary.evidence == "C" and summary.reused and not summary.reused.concurrent:
        return f"{name}: evidence C, a real model against a control from another time{standing}"
    return f"{name}: {_EVIDENCE.get(summary.evidence, f'evidence {summary.evidence}')}{standing}"


def _notes(summary: Summary) -> Iterator[str]:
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
        risk = f"a {summary.alpha * 100:g}% chance of a false finding"
        if len(primary) > 1:
            level += f", because {len(primary)} contrasts share {risk}"
        else:
            level += ", for one contrast"
        looks = primary[0].alpha * len(primary) < summary.alpha * (1 - 1e-9)
        yield level + (". Interim looks use a part of the error budget." if looks else ".")
    if reused := summary.reused:
        worth = f"{dollars(reused.cost_usd)} at the prices of {reused.priced_on}"
        yield f"The reused trials, which are not in the spend, would cost {worth}."
    if summary.stopped_at_look:
        yield stopped_early(summary)
    if summary.dropped:
        first = summary.dropped[0]
        more = ", and others" if len(summary.dropped) > 1 else ""
        yield f"{count(len(summary.dropped), 'block')} left every arm: {first.task} ({first.reason}){more}."
    if summary.retried_blocks:
        retried = count(summary.retried_blocks, "dropped block")
        yield f"Retried on request: {retried}. Earlier attempts stay billed."


def _costs(found: Iterable[ArmSummary | TierPolicy]) -> list[tuple[str, str]]:
    """The cost and the cost per solved task of each, with the same decimals down a column."""
    shown = [each.known if isinstance(each, ArmSummary) and each.known else each for each in found]
    totals, per_solved = [each.cost_usd for each in shown], [each.cost_per_solved_usd for each in shown]
    return [
        (
            _least(each, each.cost_usd, partial(dollars, among=totals)),
            _least(each, each.cost_per_solved_usd, partial(dollars, among=per_solved)),
        )
        for each in shown
    ]


def _least(source: object, value: float | None, show: Callable[[float], str]) -> str:
    """A cell, which is marked where it holds only the known part of a figure."""
    return ("at least " if isinstance(source, Known) and value is not None else "") + cell(value, show)


def _arms(summary: Summary) -> Section:
    rows = [
        [name, f"{arm.solved}/{arm.trials}", cell(arm.solve_rate.value, "{:.1%}".format), *costs]
        for (name, arm), costs in zip(summary.arms.items(), _costs(summary.arms.values()), strict=True)
    ]
    return Section("arms", "", ["Arm", "Solved", "Rate", "Cost", "Per solved task"], rows)


def _billed_arms(summary: Summary) -> Section:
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

    section = _by_arm("billed_arms", "As billed", {name: cells(seen) for name, seen in arms.items()})
    return section if len(section.rows) > 2 else replace(section, rows=[])


def _billed_contrasts(summary: Summary) -> Section:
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
    return Section("gates", "", ["Gate", "Contrast", "Checks", "Result"], rows, 4)


def _check(check: CheckResult) -> str:
    name, show = ("solve rate", points) if check.metric == "solve_rate_change" else ("cost", percent)
    found = cell(check.estimate.value, show) if check.bound == "value" else span(check.estimate, show)
    needs = f"≤ {show(check.at_most)}" if check.at_most is not None else f"≥ {cell(check.at_least, show)}"
    return f"{name} {found}, needs {needs}"


def _by_arm(id: str, title: str, columns: Mapping[str, Mapping[str, str]], absent: str = "-") -> Section:
    names = dict.fromkeys(name for cells in columns.values() for name in cells)
    rows = [[name, *(cells.get(name, absent) for cells in columns.values())] for name in names]
    return Section(id, "", [title, *columns], [row for row in rows if set(row[1:]) != {"-"}])


def _counted(label: str, counts: Iterable[tuple[str, int]]) -> dict[str, str]:
    return {label.format(name): f"{number:,}" for name, number in counts}


def _mediators(summary: Summary) -> Section:
    def cells(arm: ArmSummary) -> dict[str, str]:
        seen, spent = arm.mediators, arm.known or arm.mediators
        return {
            "solve rate (Wilson)": span(arm.solve_rate, "{:.0%}".format),
            "turns per trial": cell(seen.turns_per_trial, "{:.1f}".format),
            "cost per turn": _least(spent, spent.cost_per_turn_usd, dollars),
            "tokens per solved task": _least(spent, spent.tokens_per_solved, "{:,.0f}".format),
            **{f"{kind} tokens": _least(spent, n, "{:,}".format) for kind, n in spent.tokens.items()},
            "seconds per trial": cell(seen.seconds_per_trial, "{:,.1f}".format),
            "latency per turn": cell(seen.latency_per_turn_s, "{:.2f} s".format),
            "rate-limit errors": cell(seen.rate_limit_errors, "{:,}".format),
            "rework rate": cell(seen.rework_rate, "{:.1%}".format),
            **_counted("{} acted", seen.actions.items()),
        }

    return _by_arm("mediators", "Mediators", {name: cells(arm) for name, arm in summary.arms.items()})


def _uses(summary: Summary) -> Section:
    rows = [
        [name, use.name, f"{use.used} of {use.loaded}", f"{use.used / use.loaded:.0%}", f"{use.calls:,}"]
        for name, arm in summary.arms.items()
        for use in arm.mediators.uses
    ]
    return Section("uses", "", ["Arm", "Loaded", "Trials that used it", "Share", "Calls"], rows, 2)


def _served(summary: Summary) -> Section:
    """A detail while one model answered everything."""
    columns = {
        name: _counted("{}", arm.mediators.models_served.items()) for name, arm in summary.arms.items()
    }
    section = _by_arm("served", "Turns served by", columns, "0")
    return replace(section, detail=len(section.rows) == 1)


def _delegation(summary: Summary) -> Section:
    def cells(seen: Delegation | None) -> dict[str, str]:
        if seen is None:
            return {}
        counts = seen.model_dump(include={"spawns", "downshifted", "upshifted", "not_honoured"})
        return {
            **{name.replace("_", " "): f"{number:,}" for name, number in counts.items()},
            **_counted("reason: {}", seen.reasons.items()),
            "subagents' cost": cell(seen.subagent_usd, dollars),
            "parent's cost": cell(seen.parent_usd, dollars),
            "of which coordination": cell(seen.coordination_usd, dollars),
        }

    found = {name: arm.mediators.delegation for name, arm in summary.arms.items()}
    if not any(seen and seen.spawns for seen in found.values()):
        found = {}
    return _by_arm("delegation", "Delegation", {name: cells(seen) for name, seen in found.items()})


def _own_tokens(claims: dict[str, float], metered: dict[str, int]) -> dict[str, str]:
    prompt = sum(count for kind, count in metered.items() if kind != "output") if metered else None
    measured = {"prompt": prompt, "cache_read": metered.get("cache_read"), "output": metered.get("output")}
    return {
        f"{kind} tokens, by the {who}": cell(count, "{:,.0f}".format)
        for kind in measured
        if f"{kind}_tokens" in claims
        for who, count in (("agent", claims[f"{kind}_tokens"]), ("meter", measured[kind]))
    }


def _claims(summary: Summary) -> Section:
    def cells(name: str, arm: ArmSummary) -> dict[str, str]:
        if not (claims := arm.mediators.claims):
            return {}
        return {
            "cost, by the agent": cell(claims.get("cost_usd"), dollars),
            "cost, by the meter": cell(arm.cost_usd, dollars),
            **_own_tokens(claims, arm.mediators.tokens),
            "tokens saved, by the tool": cell(claims.get("tokens_saved"), "{:,.0f}".format),
            **{
                f"bill per trial against {each.control}": dollars(each.gap.per_trial_usd, "+")
                for each in summary.contrasts
                if each.arm == name and each.gap and "tokens_saved" in claims
            },
        }

    columns = {name: cells(name, arm) for name, arm in summary.arms.items()}
    by_a_tool = any("tokens_saved" in arm.mediators.claims for arm in summary.arms.values())
    return replace(_by_arm("claims", "Claimed and measured", columns), detail=not by_a_tool)


def _policies(summary: Summary) -> Section:
    rows = [
        [policy.name, f"{policy.solved}/{policy.trials}", *costs]
        for policy, costs in zip(summary.policies, _costs(summary.policies), strict=True)
    ]
    header = ["Policy", "Solved", "Cost", "Per solved task"]
    return Section("policies", "Estimates from the same rows, never run", header, rows)


def _composition(summary: Summary) -> Section:
    rows = []
    if found := summary.composition:
        rows = [
            ["each alone", f"{cell(found.first, percent)} and {cell(found.second, percent)}"],
            ["both, if they compose", cell(found.predicted, percent)],
            ["both, as measured", cell(found.observed, percent)],
            ["measured against composed", figure(found.interaction, percent)],
        ]
    return Section("composition", "", ["Do the savings compose? (secondary)", "Per solved task"], rows)


def _endings(summary: Summary) -> Section:
    columns = {
        name: _counted("{}", arm.endings.items())
        | _counted("{} (not graded)" if summary.rules > 1 else "{} (not counted)", arm.faults.items())
        for name, arm in summary.arms.items()
    }
    return _by_arm("endings", "Endings", columns, "0")


def _cross_checks(number: int, contrast: Contrast) -> Section:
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


def _categories(number: int, summary: Summary, contrast: Contrast) -> Section:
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


def _looks(summary: Summary) -> Section:
    rows = [
        [str(look.number), "stop" if look.stopped else "go on", f"{look.blocks:,}", f"{look.alpha:.4f}"]
        for look in summary.looks
    ]
    return Section("looks", "Interim looks", ["Look", "Decision", "Blocks", "Alpha"], rows, 2)


def _dropped(summary: Summary) -> Section:
    rows = [[block.task, block.repeat, block.reason] for block in summary.dropped[:_LISTED]]
    cut = f" (the first {_LISTED}; the JSON lists all)" if len(summary.dropped) > _LISTED else ""
    return Section("dropped", f"Blocks left out{cut}", ["Task", "Repeat", "Reason"], rows, 3)
