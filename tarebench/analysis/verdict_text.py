"""The verdict in plain sentences, generated from a summary's figures and from nothing else."""

from collections.abc import Callable, Iterable, Iterator

from tarebench.analysis.decision import solves_fewer
from tarebench.analysis.summary import BilledEffect, Contrast, Decision, Forks, GateResult, Summary
from tarebench.core.estimate import Estimate
from tarebench.core.text import count, dollars, plain
from tarebench.stats.interval import MIN_TASKS

SIMULATED = "Simulated: these figures test the harness and say nothing about a real model or tool."
SIMULATED_HEADING = "SIMULATED, not evidence about any model or tool"
EXPLORATORY = "Exploratory: this was not registered beforehand, so its design may have followed the data."

_OUTCOMES: dict[Decision | None, str] = {"reject": "it is rejected", "trade_off": "it is a trade-off"}


def points(change: float) -> str:
    return f"{change * 100:+.1f}"


def percent(ratio: float) -> str:
    return f"{(ratio - 1) * 100:+.1f}%" if ratio < 10 else f"{ratio:,.0f}×"


def span(found: Estimate, show: Callable[[float], str]) -> str:
    if found.low is None:
        return "unbounded" if found.high is None else f"at most {show(found.high)}"
    return f"at least {show(found.low)}" if found.high is None else f"{show(found.low)} to {show(found.high)}"


def figure(found: Estimate, show: Callable[[float], str], unit: str = "") -> str:
    if found.value is None:
        return "unknown" if found.low is None and found.high is None else span(found, show) + unit
    return f"{show(found.value)}{unit} ({span(found, show)})"


def with_verdict_text(summary: Summary) -> Summary:
    """The summary with its verdict, a line per statement."""
    return summary.model_copy(update={"verdict": "\n".join(map(plain, _lines(summary)))})


def exploratory(summary: Summary) -> bool:
    """Simulated and imported rows cannot be registered, and carry a label of their own."""
    return not (summary.registered or summary.imported or summary.evidence == "simulated")


def _lines(summary: Summary) -> Iterator[str]:
    if summary.evidence == "simulated":
        yield SIMULATED
    if exploratory(summary):
        yield EXPLORATORY
    yield from reuse_lines(summary)
    if not summary.complete:
        yield (
            f"The run is incomplete, with {summary.blocks:,} of {summary.planned_blocks:,} blocks graded, "
            "so all of this is provisional."
        )
    if summary.stopped_at_look:
        yield stopped_early(summary)
    if summary.tasks < MIN_TASKS:
        yield f"No verdict is possible with {count(summary.tasks, 'task')}: it takes at least {MIN_TASKS}."
    else:
        yield from (_sentence(summary, contrast) for contrast in summary.contrasts if contrast.primary)
    yield from gate_lines(summary, summary.gates)


def reuse_lines(summary: Summary) -> Iterator[str]:
    if not (reused := summary.reused):
        return
    for name, arm in reused.arms.items():
        age = count(round(arm.age_days), "day") if arm.age_days >= 1 else "under a day"
        yield (
            f"Reused: {count(arm.trials, 'trial')} of {name}, from {arm.began} ({age} old; the limit is "
            f"{reused.max_age_days:g}). This is use {arm.uses:,}, counting the run that made them."
        )
    if not reused.concurrent:
        yield (
            "The control did not run at the same time as every arm, so a change at the provider since then "
            "would look like an arm's effect."
            + " Every arm that is tried against it shares its luck."
            * (summary.control in reused.arms)
        )


def stopped_early(summary: Summary) -> str:
    return (
        f"The run stopped at its registered look {summary.stopped_at_look}, "
        f"after {summary.looks[-1].blocks:,} of {summary.planned_blocks:,} blocks."
    )


def gate_lines(summary: Summary, gates: Iterable[GateResult]) -> Iterator[str]:
    for gate in gates:
        if gate.withheld:
            yield (
                f'The gate "{gate.name}" is undecided for {gate.arm} against {gate.control}: it would '
                f"{gate.withheld} on the graded trials alone, but not once faults and waits are allowed for."
                + _faults(summary, gate.arm, gate.control)
            )
        elif gate.status != "pass" or not gate.voids:
            word = {"pass": "passes", "fail": "fails", "undecided": "is undecided"}[gate.status]
            yield f'The gate "{gate.name}" {word} for {gate.arm} against {gate.control}.'


def reading(contrast: Contrast) -> str:
    """Such as "dearer, quality inconclusive"."""
    cost = {"inconclusive": "cost inconclusive", "not_attributable": "not attributable"}
    fewer = ", solves fewer" if solves_fewer(contrast) else ""
    return f"{cost.get(contrast.cost, contrast.cost)}{fewer}, quality {contrast.quality.replace('_', '-')}"


def _sentence(summary: Summary, contrast: Contrast) -> str:
    outcome = _OUTCOMES.get(contrast.decision, "there is no decision yet")
    head = f"{contrast.arm} against {contrast.control}: {reading(contrast)}, so {outcome}"
    if contrast.saves:
        head = f"{contrast.arm} saves against {contrast.control}: {reading(contrast)}"
    change = figure(contrast.solve_rate_change, points, " points")
    return (
        f"{head}. Cost per solved task {figure(contrast.cost_per_solved_ratio, percent)}"
        f"; solve rate {change}, with a margin of {summary.margin * 100:g}."
        + qualifications(summary, contrast)
    )


def _faults(summary: Summary, *arms: str) -> str:
    """A sentence for each arm's faults, and one for its waits."""
    text = ""
    for name in arms:
        if not (seen := summary.arms[name].as_billed):
            continue
        if seen.faulted_trials:
            lost = f", and left {seen.lost_trials:,} without a grade" if seen.lost_trials else ""
            cost = f" cost {dollars(seen.fault_usd)} in" if seen.fault_usd else " hit"
            trials = count(seen.faulted_trials, "trial")
            text += f" Faults of the provider or a tool{cost} {trials} of {name}{lost}."
        if seen.estimated_usd:
            text += f" Of that, {dollars(seen.estimated_usd)} is an estimate for calls whose usage was lost."
        if seen.rewrites:
            text += (
                f" After a wait, {count(seen.rewrites, 'call')} of {name} paid again for what was cached, "
                f"which added {dollars(seen.rewrite_usd)}."
            )
    return text


def _withheld(summary: Summary, contrast: Contrast, billed: BilledEffect) -> str:
    readings = " and ".join(name.replace("_", "-") for name in contrast.withheld)
    others = []
    ratio, change = billed.cost_per_solved_ratio, billed.solve_rate_change
    if (ratio, change) != (contrast.cost_per_solved_ratio, contrast.solve_rate_change):
        others.append(
            f"as billed, cost per solved task is {figure(ratio, percent)} "
            f"and solve rate {figure(change, points, ' points')}"
        )
    if reads := contrast.rewrites_as_reads:
        others.append(f"had no cache expired during a wait, the cost would be {figure(reads, percent)}")
    if (both := billed.rewrites_as_reads) and both != reads:
        others.append(f"with both, it is {figure(both, percent)}")
    return f" The graded trials alone read {readings}, but {'; '.join(others)}." + _faults(
        summary, contrast.arm, contrast.control
    )


def qualifications(summary: Summary, contrast: Contrast) -> str:
    """What a reader must know beside the figures, with a space before each sentence."""
    withheld = (
        _withheld(summary, contrast, contrast.as_billed) if contrast.withheld and contrast.as_billed else ""
    )
    return _caveat(summary, contrast) + withheld


def few_forks(forks: Forks) -> str:
    return (
        f"The arms differed in only {forks.forked:,} of {count(forks.of, forks.unit)}, and a cost interval "
        f"for coupled arms takes {forks.needed}."
    )


def _caveat(summary: Summary, contrast: Contrast) -> str:
    if contrast.cost == "not_attributable":
        return " Nothing that sets these arms apart ever acted, so any gap is noise."
    for name in (contrast.arm, contrast.control):
        if summary.arms[name].unpriced_trials == summary.blocks:
            return f" No cost is known for {name}."
        if not summary.arms[name].solved:
            return f" No task was solved by {name}."
    if contrast.forks and contrast.forks.too_few:
        return f" {few_forks(contrast.forks)}"
    ratio = contrast.cost_per_solved_ratio
    if ratio.low is None and ratio.high is None and 2.0 ** (1 - contrast.tasks) > contrast.alpha:
        return f" At this contrast's share of the error budget, {contrast.tasks} tasks cannot bound the cost."
    if contrast.voided_by and contrast.cost == "cheaper":
        return f' It claims nothing without passing the gate "{contrast.voided_by[0]}".'
    # Were all of the loss on a few tasks, this is the chance that the suite holds none of them.
    if contrast.saves and (1 - summary.margin) ** contrast.tasks > contrast.alpha / 2:
        return f" The quality finding is about these {contrast.tasks} tasks: a rare kind may fare worse."
    return ""
