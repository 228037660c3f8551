"""A run's tasks and a trial's steps, laid out for a terminal."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style

from tarebench.core.text import count, dollars, plain
from tarebench.report.document import Document, Section
from tarebench.viewer.models import Change, RunIndex, RunTotals, Step, TaskLine, TrialDetail, TrialLine
from tarebench.viewer.totals import PART_NAMES

Line = tuple[str, str]
"""A text and its style."""

_DIFF = {"same": ("  ", "dim"), "removed": ("- ", "red"), "added": ("+ ", "green"), "skipped": ("… ", "dim")}
_WIDTH = 160
_CHANGES_SHOWN = 6


def task_list(index: RunIndex, tasks: Sequence[TaskLine]) -> Document:
    rows = []
    for task in tasks:
        arms = {arm: [trial for trial in task.trials if trial.arm == arm] for arm in index.arms}
        costs = [sum(trial.dollars for trial in trials) for trials in arms.values()]
        name = task.task + (" *" if task.disagree else "")
        for arm, trials in arms.items():
            if trials:
                steps = f"{sum(trial.steps for trial in trials):,}"
                rows.append([name, arm, _result(trials), steps, _cost(trials, costs)])
                name = ""
    disagree = sum(task.disagree for task in index.tasks)
    notes = [f"{len(tasks):,} of {count(len(index.tasks), 'task')} shown."]
    notes[0] += (
        f" The arms disagree on {disagree:,}, marked *." if disagree else " The arms disagree on none."
    )
    if index.repeats > 1:
        notes.append("Steps and cost are sums over the repeats.")
    if earlier := sum(trial.earlier_dollars for task in tasks for trial in task.trials):
        notes.append(f"Other attempts at these trials, which faults ended, cost {dollars(earlier)} more.")
    table = Section("tasks", "", ["Task", "Arm", "Result", "Steps", "Cost"], rows, labels=3)
    sections = [table, Section("tasks_notes", notes=[*notes, *index.notes])]
    return Document(_heading(index, index.experiment), sections, simulated=index.simulated)


def totals(run: RunTotals, path: Path, tasks: Sequence[TaskLine]) -> Document:
    sections, notes = [], []
    if any(arm.traced for arm in run.arms):
        header = ["Arm", "Part", "Changes", "Tokens removed,\ncounted once", "Over all\ncalls"]
        rows = [
            [
                arm.arm,
                PART_NAMES[p.part],
                f"{p.changes:,}",
                f"{p.net_tokens:,}",
                f"{p.net_tokens_all_calls:,}",
            ]
            for arm in run.arms
            for p in arm.parts
        ]
        said = [[arm.arm, " ".join(arm.sentences)] for arm in run.arms]
        added = any(min(p.net_tokens, p.net_tokens_all_calls) < 0 for arm in run.arms for p in arm.parts)
        sections = [
            Section("changed", "What the tools changed", rows=said, labels=2),
            Section("parts", "", header, rows, 2, ["A negative figure is tokens added."] if added else []),
        ]
        notes = list(run.notes)
    if tasks:
        notes.append(f"A task's steps: {shlex.join(['tarebench', 'show', str(path), tasks[0].task])}")
    notes.append(f"In a browser: {shlex.join(['tarebench', 'view', str(path)])}")
    return Document(sections=sections, notes=notes)


def comparison(index: RunIndex, trials: Sequence[TrialDetail]) -> Document:
    costs = [each.trial.dollars for each in trials]
    names = [t.trial.arm + (f", repeat {t.trial.repeat}" if index.repeats > 1 else "") for t in trials]
    rows = [
        [
            name,
            _result([each.trial]),
            f"{len(each.steps):,}",
            _cost([each.trial], costs),
            str(each.dearest_step or "-"),
            _numbers([step.number for step in each.steps if step.changes]) if each.source == "trace" else "?",
            _numbers([step.number for step in each.steps if step.cache_break]),
        ]
        for name, each in zip(names, trials, strict=True)
    ]
    forks = [f"{name}: {each.fork.sentence}" for name, each in zip(names, trials, strict=True) if each.fork]
    header = ["Arm", "Result", "Steps", "Cost", "Dearest\nstep", "Changed\nat step", "Cache broke\nat step"]
    table = Section("trials", "", header, rows, 2, forks)
    return Document(_heading(index, trials[0].trial.task), [table], simulated=index.simulated)


def print_trials(trials: Sequence[TrialDetail], *, step: int | None, full: bool) -> None:
    """Lines are printed unwrapped, with control characters spelt out, and none is read as markup."""
    layout, console = _Layout(full=full or step is not None), Console()
    lines: list[Line] = []
    if step is None and (prompt := next((each.prompt for each in trials if each.prompt), None)):
        lines += [("", ""), ("The task", "bold"), *layout.text(prompt, 6)]
    for trial in trials:
        lines += layout.trial(trial, step)
    if layout.shortened:
        lines += [
            ("", ""),
            ("Long texts are shortened. Add --step N for one step in full, or --full for all.", "dim"),
        ]
    segments = (
        segment
        for text, style in lines
        for segment in (Segment(plain(text.expandtabs(4)), Style.parse(style)), Segment.line())
    )
    console.print(Segments(segments), crop=False)


class _Layout:
    """Every line of a model's or a tool's text begins with a bar, so that none can pass for one of ours."""

    def __init__(self, *, full: bool) -> None:
        self._full, self.shortened = full, False
        self._shown: dict[str, TrialDetail] = {}
        """The trial under which each call was printed. Coupled arms have calls in common."""

    def trial(self, detail: TrialDetail, only: int | None) -> Iterator[Line]:
        line = detail.trial
        yield "", ""
        said = f"{_result([line])}, {count(line.steps, 'step')}, {_cost([line])}"
        yield f"━━ {line.arm}, repeat {line.repeat}: {said}", "bold"
        yield from self.text(detail.detail, 6)
        yield from ((note, "yellow") for note in detail.notes)
        for each in detail.attempts:
            if each.attempt != line.attempt:
                said = f"{each.ending}, {count(each.steps, 'step')}, {dollars(each.dollars)}"
                yield f"Attempt {each.attempt}: {said}. See it with --attempt {each.attempt}.", ""
        for agent in detail.subagents:
            said = f"{count(agent.steps, 'step')} from step {agent.first_step}, {dollars(agent.dollars)}"
            yield f"Subagent {agent.thread} on {', '.join(agent.models)}: {said}", ""
        steps = detail.steps if only is None else detail.steps[only - 1 : only]
        owners = [self._shown.setdefault(step.shared or step.call_id, detail) for step in steps]
        for arm, pairs in groupby(zip(owners, steps, strict=True), lambda pair: pair[0].trial.arm):
            yield from self._steps([step for _, step in pairs], detail, arm)
        last = owners[-1] if owners else detail
        if (
            only is None
            and last is not detail
            and (last.patch, last.test_log) == (detail.patch, detail.test_log)
        ):
            yield "Patch and test log: the same.", "dim"
        elif only is None:
            for title, text in (("Patch", detail.patch), ("Test log", detail.test_log)):
                missing = "none was saved" if text is None else "empty"
                yield "", ""
                yield title if text else f"{title}: {missing}.", "bold"
                yield from self.text(text or "", 40)

    def text(self, text: str, most: int, style: str = "") -> list[Line]:
        lines = text.removesuffix("\n").split("\n") if text else []
        return self._quoted([(line.removesuffix("\r"), style) for line in lines], most)

    def _steps(self, steps: list[Step], detail: TrialDetail, under: str) -> Iterator[Line]:
        if under != detail.trial.arm:
            span = (
                f"Steps {steps[0].number} to {steps[-1].number}" if steps[1:] else f"Step {steps[0].number}"
            )
            yield "", ""
            yield f"{span}: the same as in {under}, above.", "dim"
            return
        for step in steps:
            if detail.fork and step.number == detail.fork.step:
                yield "", ""
                yield f"── {under} forks here", "bold magenta"
            yield from self._step(step, dearest=step.number == detail.dearest_step)

    def _step(self, step: Step, *, dearest: bool) -> Iterator[Line]:
        cost, spent = (dollars(each, among=[0.01]) for each in (step.dollars, step.cumulative_dollars))
        cost = cost if step.cost_known else f"at least {cost}"
        facts = [f"Step {step.number}", step.model, f"{cost} ({spent} so far)"]
        facts += [f"subagent {step.thread}"] if step.subagent else []
        facts += ["shared"] if step.shared else []
        facts += ["the tool's own call"] if step.purpose != "turn" else []
        yield "", ""
        yield " · ".join([*facts, "the dearest"] if dearest else facts), "bold"
        used = step.tokens
        written = used.cache_write_5m + used.cache_write_1h
        sizes = f"{used.cache_read:,} read from cache, {written:,} written, {used.input:,} uncached"
        yield f"  Context {step.context_tokens:,} tokens: {sizes}. Output {used.output:,}.", "dim"
        if step.waited_s:
            yield f"  It was held up for {step.waited_s:,.1f} s.", "yellow"
        if step.error:
            yield "  Error:", "red"
            yield from self.text(step.error, 4, "red")
        if broke := step.cache_break:
            lost = f"up to {count(broke.lost_tokens, 'token')} and {dollars(broke.extra_dollars)} lost"
            yield f"  The cache broke ({lost}). {broke.explanation}", "yellow"
        shown = step.changes if self._full else step.changes[:_CHANGES_SHOWN]
        for change in shown:
            yield from self._change(change)
        if more := len(step.changes) - len(shown):
            self.shortened = True
            yield f"  The tool made {count(more, 'more change')}.", "magenta"
        yield from self.text(step.text, 6)
        for command in step.commands:
            yield f"  {command.tool}", "cyan"
            yield from self.text(command.input, 4, "cyan")
            if command.output is not None:
                later = f" (the tool changed it at step {_numbers(command.changed_at)})" * bool(
                    command.changed_at
                )
                yield f"  Output{later}", "dim"
                yield from self.text(command.output, 6)

    def _change(self, change: Change) -> Iterator[Line]:
        sizes = f": {change.sent_chars:,} characters sent, {change.seen_chars:,} seen"
        yield (
            f"  The tool {change.kind} {change.label}{sizes * bool(change.sent_chars or change.seen_chars)}.",
            "magenta",
        )
        yield from self._quoted(
            [(_DIFF[each.kind][0] + each.text, _DIFF[each.kind][1]) for each in change.diff], 10
        )

    def _quoted(self, lines: list[Line], most: int) -> list[Line]:
        if not self._full:
            self.shortened |= len(lines) > most + 1 or any(len(text) > _WIDTH for text, _ in lines)
            if len(lines) > most + 1:
                lines = [
                    *lines[: most // 2],
                    (f"… {len(lines) - most:,} more lines", "dim"),
                    *lines[-most // 2 :],
                ]
            lines = [(text[:_WIDTH] + "…" * (len(text) > _WIDTH), style) for text, style in lines]
        return [(f"  │ {text}", style) for text, style in lines]


def _heading(index: RunIndex, name: str) -> str:
    return f"{name} (simulated: no real model ran)" if index.simulated else name


def _result(trials: Sequence[TrialLine]) -> str:
    graded = [trial.solved for trial in trials if trial.solved is not None]
    endings = Counter(trial.ending for trial in trials if trial.ending != "finished")
    if len(trials) == 1:
        return ", ".join([*("solved" if each else "not solved" for each in graded), *endings])
    solved = [f"solved {sum(graded)} of {len(graded)}"] if graded else []
    return ", ".join([*solved, *(f"{times} {ending}" for ending, times in endings.items())])


def _cost(trials: Sequence[TrialLine], among: Sequence[float] = ()) -> str:
    known = dollars(sum(trial.dollars for trial in trials), among=among)
    return f"≥{known}" if any(trial.unknown_calls for trial in trials) else known


def _numbers(numbers: Sequence[int]) -> str:
    return ", ".join(map(str, numbers[:3])) + (f" +{len(numbers) - 3}" if len(numbers) > 3 else "") or "-"
