"""The report on a holdout."""

from dataclasses import replace

from rich.console import RenderableType

from tarebench.analysis.verdict_text import SIMULATED_HEADING, figure, percent
from tarebench.core.text import dollars
from tarebench.holdout.analysis.opening import opening
from tarebench.holdout.analysis.summary import HoldoutSummary
from tarebench.holdout.analysis.verdict_text import notes, ratio_text, telling
from tarebench.report.document import BareTable, Document, Section, cell

_EVIDENCE = {
    "simulated": SIMULATED_HEADING,
    "D": "evidence D, live work against a randomised control",
}
_BEGAN = {"start": "first session", "model": "new model", "silent": "silent change"}


def title(summary: HoldoutSummary) -> str:
    return f"Holdout of {summary.treatment}" if summary.treatment else "Holdout"


def document(summary: HoldoutSummary) -> Document:
    if not summary.recorded:
        return Document(verdict=summary.verdict)
    heading = f"{title(summary)}: {_EVIDENCE.get(summary.evidence, summary.evidence)}"
    found = [build(summary) for build in (_arms, _over_time, _needed, _checks, _eras)]
    found += [replace(build(summary), detail=True) for build in (_secondary, _strata, _rollouts)]
    simulated = summary.evidence == "simulated"
    said = list(notes(summary))
    return Document(heading, found, said, summary.warnings, summary.verdict, simulated, opening(summary))


def render(summary: HoldoutSummary) -> RenderableType:
    return document(summary)


def sections(summary: HoldoutSummary) -> list[BareTable]:
    return [section.table for section in document(summary).sections]


def _arms(summary: HoldoutSummary) -> Section:
    rows = [
        [name, f"{arm.sessions:,}", cell(arm.mean_capped_usd, dollars), dollars(arm.cost_usd)]
        + [f"{number:,}" for number in (arm.capped, arm.open, arm.unpriced)]
        for name, arm in summary.arms.items()
        if summary.sessions
    ]
    spend = "Notional" if summary.notional else "Spend"
    return Section(
        "arms", "The arms", ["Arm", "Sessions", "Capped mean", spend, "Capped", "Open", "Unpriced"], rows
    )


def _over_time(summary: HoldoutSummary) -> Section:
    dated = any(each.started_at for each in summary.over_time)
    rows = [
        [f"{each.first:,} to {each.last:,}"]
        + [f"{each.started_at:%Y-%m-%d}" if each.started_at else "-"] * dated
        + [ratio_text(each.ratio)]
        for each in summary.over_time
    ]
    header = ["Sessions", *["From"] * dated, "Treated against holdout"]
    return Section("over_time", "The effect over time, roughly", header, rows, 1 + dated)


def _needed(summary: HoldoutSummary) -> Section:
    rows = [
        [percent(need.ratio) + (", as observed" if need.observed else "")]
        + ["out of reach" if number is None else f"{number:,}" for number in (need.sessions, need.more)]
        for need in summary.needed
        if summary.wait
    ]
    return Section("needed", "Sessions needed, roughly", ["If the true change is", "In all", "More"], rows)


def _secondary(summary: HoldoutSummary) -> Section:
    found = summary.secondary
    rows = [["Bootstrap, for one look", ratio_text(found.bootstrap)]]
    if found.settled:
        rows.append(["Without open and unpriced sessions", ratio_text(found.settled)])
    if found.all_eras:
        rows.append(["Over all eras", ratio_text(found.all_eras)])
    rows.append(["Pooled over strata, normal mixture", ratio_text(found.pooled)])
    if found.e_value is not None:
        rows.append(["Its e-value", f"{found.e_value:,.3g}"])
    if found.variance_removed is not None:
        rows.append(["Its variance removed by CUPED", f"{found.variance_removed:.0%}"])
    rows += [
        [name.replace("_", " ").capitalize(), ratio_text(ratio)] for name, ratio in found.mediators.items()
    ]
    ends = telling(summary.headline)
    unknown = {name: None for name, end in (("low", ends.high), ("high", ends.low)) if end is None}
    cost = found.holdout_cost_usd.model_copy(update=unknown)
    text = f"{dollars(cost.value)} (no useful range)" if len(unknown) == 2 else figure(cost, dollars)
    rows.append(["What the holdout has cost", text])
    remark = (
        "The bootstrap disagrees with the headline. It holds for one look only, and is overconfident "
        "when costs are skewed: go by the headline."
    )
    shown = summary.headline.value is not None
    return Section(
        "secondary",
        "Secondary: approximate, and no claim",
        ["Measure", "Treated against holdout"],
        rows * shown,
        notes=[remark] * (found.bootstrap_disagrees and not summary.withheld),
    )


def _checks(summary: HoldoutSummary) -> Section:
    checks, arms = summary.checks, list(summary.arms.values())

    def status(matches: bool, p: float | None) -> str:
        return "" if p is None else f"{'ok' if matches else 'FAILS'}, p = {p:.2g}"

    expected = (summary.sessions - checks.expected_holdout, checks.expected_holdout)
    split = [f"{arm.sessions:,} of {number:,.1f}" for arm, number in zip(arms, expected, strict=True)]
    rows = [["Sessions, of those expected", *split, status(checks.split_matches, checks.split_p)]]
    totals = [sum(arm.endings.values()) or 1 for arm in arms]
    for index, word in enumerate(arms[0].endings | arms[1].endings):
        counts = (arm.endings.get(word, 0) for arm in arms)
        shares = [f"{number:,} ({number / total:.1%})" for number, total in zip(counts, totals, strict=True)]
        rows.append(
            [f"Ended: {word}", *shares, "" if index else status(checks.endings_match, checks.endings_p)]
        )
    header, passed = ["Check", "Treated", "Holdout", "Result"], checks.split_matches and checks.endings_match
    return Section("checks", "Checks", header, rows * bool(summary.sessions), detail=passed)


def _strata(summary: HoldoutSummary) -> Section:
    rows = [
        [
            each.model or "-",
            each.client or "-",
            f"{each.sessions:,}",
            f"{each.holdout:,}",
            ratio_text(each.ratio),
        ]
        for each in summary.strata
        if len(summary.strata) > 1
    ]
    return Section(
        "strata", "Largest strata (secondary)", ["Model", "Client", "Sessions", "Held out", "Change"], rows, 2
    )


def _eras(summary: HoldoutSummary) -> Section:
    rows = [
        [
            "\n".join([_BEGAN[era.began], *([f"{era.started_at:%Y-%m-%d}"] if era.started_at else [])]),
            ", ".join(era.models) or "-",
            f"{era.sessions:,}",
            f"{era.holdout:,}",
            ratio_text(era.ratio),
        ]
        for era in summary.eras
        if len(summary.eras) > 1
    ]
    return Section(
        "eras", "Eras, the current one last", ["Began", "Model", "Sessions", "Held out", "Change"], rows, 2
    )


def _rollouts(summary: HoldoutSummary) -> Section:
    rows = [
        [
            ", ".join(summary.eras[each.era].models),
            cell(each.before_after, percent),
            cell(each.holdout_change, percent),
            ratio_text(each.difference_in_differences),
        ]
        for each in summary.rollouts
    ]
    header = ["New model", "Treated", "Holdout", "Difference in differences"]
    return Section("rollouts", "Across a rollout, after against before (secondary)", header, rows)
