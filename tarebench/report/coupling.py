"""What a coupled run shared: how often each arm forked, why any ran apart, and the dollars not spent."""

from collections.abc import Iterator

from tarebench.analysis.summary import Coupled, Summary
from tarebench.core.records import APART_REASONS
from tarebench.core.text import count, dollars
from tarebench.report.document import Section


def coupling(summary: Summary) -> Section:
    if not (coupled := summary.coupling) or not summary.blocks:
        return Section("coupling")
    rows = [
        [
            name,
            f"{arm.forked_tasks:,} of {summary.tasks:,} ({arm.forked_tasks / summary.tasks:.0%})",
            *(f"{trials:,}" for trials in (arm.forked, arm.shared, sum(arm.apart.values()))),
        ]
        for name, arm in coupled.arms.items()
    ]
    header = ["Arm", "Tasks that forked", "Trials forked", "Never forked", "Ran apart"]
    title = f"Coupled: each arm shared the calls of {summary.control} until it changed something, and forked"
    return Section(
        "coupling", title, header, rows, 1, [_dollars(summary, coupled), *_reasons(summary, coupled)]
    )


def _dollars(summary: Summary, coupled: Coupled) -> str:
    simulated = " (simulated)" if summary.evidence == "simulated" else ""
    warming = f"{dollars(coupled.warming_usd)} spent on refilling the prompt cache at forks"
    if coupled.not_spent_usd <= 0:
        return "Coupling saved no money" + (f", after {warming}." if coupled.warming_usd else ".")
    whole = summary.spend_usd + coupled.not_spent_usd
    return (
        f"{dollars(coupled.not_spent_usd)}{simulated} was not spent, of the {dollars(whole)} that these "
        f"trials would have cost apart{f', after {warming}' if coupled.warming_usd else ''}. "
        "Each arm's cost is what it would have cost alone."
    )


def _reasons(summary: Summary, coupled: Coupled) -> Iterator[str]:
    for name, arm in coupled.arms.items():
        for reason, why in APART_REASONS.items():
            if trials := arm.apart.get(reason):
                where = "every trial" if trials == summary.blocks else count(trials, "trial")
                yield f"{name} ran apart in {where}, at full price, because {why}."
        if arm.forked_at_once == summary.blocks:
            yield f"{name} changes the first request, so coupling is worth nothing for it."
