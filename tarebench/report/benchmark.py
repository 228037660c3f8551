"""The report on a benchmark, or on rows from elsewhere."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from rich.console import RenderableType

from tarebench.analysis.decision import with_decisions
from tarebench.analysis.summary import ArmSummary, CheckResult, Summary, TierPolicy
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
from tarebench.report.as_billed import billed_arms, billed_contrasts
from tarebench.report.contrasts import categories, cross_checks
from tarebench.report.coupling import coupling
from tarebench.report.decision import decisions, what_to_do
from tarebench.report.document import Document, Opening, Section, cell
from tarebench.report.limits import cut_short
from tarebench.report.markdown import to_markdown
from tarebench.report.mediators import at_least, claims, delegation, endings, mediators, served, uses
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
    main = (decisions, scopes, _arms, billed_arms, billed_contrasts, _gates, _policies, _composition)
    sections = [build(summary) for build in (*main, coupling, uses, served, delegation, claims)]
    sections[2:2] = causes.tables(summary)
    details = [mediators(summary), endings(summary)]
    for number, contrast in enumerate(summary.contrasts):
        details += [cross_checks(number, contrast), categories(number, summary, contrast)]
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
            at_least(each, each.cost_usd, partial(dollars, among=totals)),
            at_least(each, each.cost_per_solved_usd, partial(dollars, among=per_solved)),
        )
        for each in shown
    ]


def _arms(summary: Summary) -> Section:
    rows = [
        [name, f"{arm.solved}/{arm.trials}", cell(arm.solve_rate.value, "{:.1%}".format), *costs]
        for (name, arm), costs in zip(summary.arms.items(), _costs(summary.arms.values()), strict=True)
    ]
    return Section("arms", "", ["Arm", "Solved", "Rate", "Cost", "Per solved task"], rows)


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
