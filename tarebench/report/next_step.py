"""The opening's "What next": how to resume a stopped run, or what it would take to decide."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tarebench.analysis import next_step
from tarebench.analysis.decision import SMALLEST_SAVING, solves_more
from tarebench.analysis.next_step import FIRST_TASKS, MAX_BLOCKS, Size
from tarebench.analysis.summary import Contrast, Forks, Summary
from tarebench.analysis.verdict_text import percent
from tarebench.core.endings import Ending
from tarebench.core.records import Manifest
from tarebench.core.text import count, dollars
from tarebench.report.decision import arm_name
from tarebench.store import Run
from tarebench.store.invocation import Invocation, has_blanks

FILL_IN = "with your own values in place of the dots"

_STOPS = {
    Ending.BUDGET: "its budget did not cover the next task",
    Ending.INTERRUPTED: "it was interrupted",
    Ending.USAGE_LIMIT: "the provider's usage limit was reached",
    Ending.PROVIDER_REJECTED: "the provider refused the key or the model, or the agent could not start",
    Ending.PROVIDER_OUTAGE: "the provider kept failing",
    Ending.REQUEST_REJECTED: "the model refused the first request of trial after trial",
    Ending.ENGINE_FAULT: "the containers or workers kept failing",
    Ending.GRADER_FAULT: "the grader kept failing",
    Ending.TOOL_CRASH: "a tool failed its check before the trials",
}
_REMEDIES = {
    "never_acted": "{arms}: it never changed anything, so more of these tasks will not help. Unless it is "
    "meant to do nothing, check its settings, or use tasks on which it would act.",
    "faults": "{arms}: the answer depends on how failures and waits of the provider or a tool are counted, "
    "so a larger run may not help. Find their cause, and run again in a new folder.",
    "no_costs": "{arms}: an arm has no known cost, so no number of tasks will help. Give each trial its "
    "cost, or its tokens and model.",
}


@dataclass(frozen=True)
class Origin:
    """The run that a summary is of, from which commands are made."""

    folder: Path
    manifest: Manifest
    invocation: Invocation
    shared: bool
    """Whether the report may be sent to others, and so must hold nothing private."""

    @property
    def available(self) -> int:
        return self.invocation.suite_tasks or len(self.manifest.suite.tasks)

    def budget(self, likely: float, spent: float = 0.0) -> int:
        """Whole dollars, with the room that the scheduler holds back for the last block."""
        experiment = self.manifest.experiment
        held = experiment.limits.cost_usd * len(experiment.arms) + self.invocation.largest_call_usd
        return next_step.budget_for(likely, spent + held)

    def command(self, lead: str, folder: Path, *changes: str) -> list[str]:
        """The sentence that leads to a command, and the command."""
        command = self.invocation.command(folder, *changes, shared=self.shared)
        return [f"{lead} ({FILL_IN}):" if has_blanks(command) else f"{lead}:", command]


def origin_of(folder: Path, *, shared: bool) -> Origin | None:
    """None for a published result, and for a run that recorded no command."""
    manifest = Run(folder).manifest
    found = Invocation.recorded(folder, manifest.rerun)
    return Origin(folder.resolve(), manifest, found, shared) if found else None


def what_next(summary: Summary, origin: Origin | None = None) -> list[str]:
    """No lines where every arm is decided. Without an `origin` there are sizes, and no command."""
    if not summary.complete:
        return list(_resume(summary, origin))
    if not summary.blocks:
        return ["No task was graded in every arm. See why under the endings, fix that, and run again."]
    open_ = [each for each in summary.contrasts if each.primary and each.decision == "unknown"]
    lines = [
        remedy.format(arms=", ".join(names))
        for reason, remedy in _REMEDIES.items()
        if (names := [arm_name(summary, each) for each in open_ if each.unknown_because == reason])
    ]
    advised = {
        arm_name(summary, each): _advise(summary, each, origin.available if origin else None)
        for each in open_
        if each.unknown_because in ("too_few_tasks", "wide_intervals", "few_forks")
    }
    for text in dict.fromkeys(advice.text for advice in advised.values()):
        lines.append(f"{', '.join(name for name, each in advised.items() if each.text == text)}: {text}")
    sizes = {advice.size for advice in advised.values() if advice.size}
    if origin and sizes:
        size = min(sizes, key=lambda each: (each.blocks, each.tasks))
        lines += _new_run(summary, origin, size, several=len(sizes) > 1)
    return lines


def raised_budget(summary: Summary, origin: Origin) -> list[str]:
    """The override that lets a run finish, if its budget stopped it."""
    if origin.invocation.ending != Ending.BUDGET:
        return []
    spent = summary.spend_upper_usd or summary.spend_usd
    return [f"budget_usd={origin.budget(_rest(summary), spent)}"]


def _blocks_left(summary: Summary) -> int:
    return (summary.planned_blocks or 0) - summary.blocks - len(summary.dropped)


def _resume(summary: Summary, origin: Origin | None) -> Iterator[str]:
    likely = _rest(summary)
    rest = f" The rest would cost about {_about(summary, likely)}." if likely else ""
    if not origin:
        yield f"The run is unfinished. The command that began it resumes it.{rest}"
        return
    ending, detail = origin.invocation.ending, origin.invocation.detail
    said = "The run is unfinished, and recorded no reason: it may have been killed, or still be running."
    if ending:
        said = f"The run stopped because {_STOPS.get(ending, 'a trial could not be finished')}."
        # The detail may quote the provider or the machine.
        if not origin.shared and ending not in (Ending.BUDGET, Ending.INTERRUPTED):
            said += f" ({detail[:300].strip()})"
    raised = raised_budget(summary, origin)
    if raised and origin.manifest.registration:
        rest += " A budget above the lock's needs an amendment first."
    lead = f"{said}{rest} Finished trials are kept. To resume{' with a larger budget' * bool(raised)}"
    yield from origin.command(lead, origin.folder, *raised)


class _Advice(NamedTuple):
    text: str
    size: Size | None = None
    """Of the run to suggest, if the suite has the tasks for one."""


def _advise(summary: Summary, contrast: Contrast, available: int | None) -> _Advice:
    repeats, noise = next_step.repeats_of(contrast), next_step.noise(contrast, summary.alpha)
    fewest = next_step.fewest_tasks(contrast.alpha)
    solved = all(summary.arms[name].solved for name in (contrast.arm, contrast.control))
    if not solved and contrast.tasks >= fewest:
        return _Advice("an arm solved nothing, so it has no cost per solved task. Use easier tasks.")
    if contrast.forks and contrast.forks.too_few:
        return _more_forks(summary, contrast, contrast.forks, available)
    if not noise:
        text = f"{count(contrast.tasks, 'task')} cannot show a difference in cost"
        text += f"; it takes at least {fewest}." if contrast.tasks < fewest else "."
        if available is not None and available < max(fewest, contrast.tasks + 1):
            return _Advice(f"{text} Only {available:,} are at hand, and repeats cannot help. Add tasks.")
        size = Size(min(max(FIRST_TASKS, 2 * contrast.tasks), available or MAX_BLOCKS), repeats)
        return _Advice(f"{text} A run of {_run(summary, size)} would show how many are needed.", size)
    given = f"if the measured {percent(contrast.cost_per_solved_ratio.value or 1)} is the true change in cost"
    size = Size(max(noise.tasks_needed(repeats), contrast.tasks + 1), repeats)
    if size.blocks > MAX_BLOCKS:
        return _Advice(
            f"{given}, even {_run(summary, Size(MAX_BLOCKS, 1))} would probably not decide. "
            "More trials are unlikely to be worth their price."
        )
    tasks = size.tasks if available is None else min(size.tasks, available)
    adopting = _no_gain(contrast) or _adopting(summary, contrast, tasks)
    if available is None or size.tasks <= available:
        return _Advice(f"{given}, {_run(summary, size)} would probably decide.{adopting}", size)
    more = noise.repeats_needed(available, repeats + 1)
    if not more:
        return _Advice(
            f"{given}, {_run(summary, size)} would probably decide. Only {available:,} are at hand, and "
            f"repeating them is unlikely to be enough, so add tasks or take a larger suite.{adopting}"
        )
    size = Size(available, more)
    guess = " That assumes that most of the noise differs from one repeat to the next." * (repeats == 1)
    return _Advice(f"{given}, {_run(summary, size)} would probably decide.{guess}{adopting}", size)


def _more_forks(summary: Summary, contrast: Contrast, forks: Forks, available: int | None) -> _Advice:
    repeats, growth = next_step.repeats_of(contrast), next_step.SPARE * forks.needed / max(1, forks.forked)
    size = Size(math.ceil(contrast.tasks * growth), repeats)
    if forks.unit == "trial" and repeats * growth <= next_step.MAX_REPEATS:
        size = Size(contrast.tasks, math.ceil(repeats * growth))
    text = f"at this rate, {_run(summary, size)} would probably fork often enough for a cost interval."
    if size.tasks <= (available or MAX_BLOCKS):
        return _Advice(text, size)
    return _Advice(f"{text} Add tasks on which it acts, or set coupled=false, which needs no forks.")


def _no_gain(contrast: Contrast) -> str:
    """Where next to no change was measured, the run is sized to reject the arm."""
    ratio = contrast.cost_per_solved_ratio.value or 1
    if solves_more(contrast) or not math.sqrt(1 - SMALLEST_SAVING) <= ratio <= 1 + SMALLEST_SAVING:
        return ""
    return (
        f" With a change this small, that would only rule out a saving of {SMALLEST_SAVING:.0%},"
        " which may not be worth the price."
    )


def _adopting(summary: Summary, contrast: Contrast, tasks: int) -> str:
    """A run that shows a saving gives only a trade-off, unless it also shows that quality holds."""
    needed = next_step.tasks_for_quality(contrast, summary.margin)
    saving = (contrast.cost_per_solved_ratio.value or 1) < math.sqrt(1 - SMALLEST_SAVING)
    if not saving or needed <= tasks or contrast.quality == "non_inferior":
        return ""
    return (
        f" To adopt it, showing that it solves about as many may take {_run(summary, Size(needed, 1))}."
        " The plan command, with this run as its --pilot, finds what a smaller budget can show."
    )


def _new_run(summary: Summary, origin: Origin, size: Size, *, several: bool) -> Iterator[str]:
    changes = [f"suite.limit={size.tasks}", f"repeats={size.repeats}"]
    if origin.manifest.upstream != "simulated" or origin.invocation.value("budget_usd"):
        changes.append(f"budget_usd={origin.budget(_cost(summary, size.blocks))}")
    said = f"A finished run cannot grow, so this starts {'the smallest of these' if several else 'a new one'}"
    if origin.manifest.registration:
        changes.append("exploratory=true")
        said += ", as exploratory because the lock fixes the size"
    folder = origin.folder.with_name(f"{origin.folder.name}-{size.tasks}x{size.repeats}")
    yield from origin.command(said, folder, *changes)


def _cost(summary: Summary, blocks: int) -> float:
    """Of every arm. Imported rows may hold many that no block counts, and coupled arms share calls."""
    known = [arm.cost_usd for arm in summary.arms.values() if arm.cost_usd is not None]
    spent = sum(known) if len(known) == len(summary.arms) and not summary.coupling else summary.spend_usd
    return blocks * spent / summary.blocks if summary.blocks else 0.0


def _rest(summary: Summary) -> float:
    """What finishing the run would cost. An arm's reused trials are taken to lie in the blocks to come."""
    left, reused = _blocks_left(summary), summary.reused.arms if summary.reused else {}
    stored = sum(
        min(left, max(0, each.trials - summary.blocks)) * (summary.arms[name].cost_usd or 0)
        for name, each in reused.items()
    )
    return max(0.0, _cost(summary, left) - stored / (summary.blocks or 1))


def _run(summary: Summary, size: Size) -> str:
    """Such as "40 tasks × 2 repeats (about $30)"."""
    text = count(size.tasks, "task") + (f" × {size.repeats} repeats" if size.repeats > 1 else "")
    likely = _cost(summary, size.blocks)
    return text + (f" (about {_about(summary, likely)})" if likely else "")


def _about(summary: Summary, amount: float) -> str:
    rounded = dollars(float(f"{amount:.2g}"), exact=True).removesuffix(".00")
    return rounded + (" simulated" if summary.evidence == "simulated" else "")
