"""The reader of a run's folder, for `show` and `view`."""

import json
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from pathlib import Path

from tarebench.core.errors import InputError, suggest
from tarebench.core.experiment import Trial
from tarebench.core.records import MAIN_THREAD, Call
from tarebench.core.text import count
from tarebench.store import Run
from tarebench.viewer.forks import fork_of
from tarebench.viewer.models import Attempt, RunIndex, RunTotals, TaskLine, TrialDetail, TrialLine
from tarebench.viewer.recording import Recording, from_trace, from_transcript
from tarebench.viewer.rows import UNFINISHED, RunRows
from tarebench.viewer.steps import Steps, encodable
from tarebench.viewer.totals import ESTIMATE, Tally, arm_totals

MAX_FILE_BYTES = 1 << 20
"""Of a longer patch or test log, only the start and the end are given."""

_PUBLISHED = "A published result holds tokens and dollars, and no prompts, commands, patches or test logs."
_NO_TRACE = "it was made with traces=false or by an older release"


class RunReader:
    """A run or a published result, finished or not, for use from any thread. Bad input raises InputError."""

    def __init__(self, path: Path) -> None:
        self.path, self._run = path, Run(path)
        if study := _other_study(path):
            raise InputError(
                f"{path} is a study of the kind {study!r}, which has no trials of an agent to show. "
                "`tarebench report` gives its result."
            )
        self._manifest = self._run.manifest
        self._published = (path / "publication.json").exists()
        self._lock = threading.Lock()
        self._latest: tuple[object, RunRows] | None = None
        self._tallies: dict[Path, tuple[int, Tally]] = {}

    def index(self) -> RunIndex:
        """The list of tasks, from the rows alone. They are read again if they have grown."""
        manifest, rows = self._manifest, self._rows()
        by_task: dict[str, list[TrialLine]] = defaultdict(list)
        for line in self._lines(rows):
            by_task[line.task].append(line)
        tasks = tuple(
            TaskLine(
                task=task.id,
                category=task.category,
                trials=tuple(by_task[task.id]),
                disagree=_disagree(by_task[task.id]),
                dollars=sum(line.dollars for line in by_task[task.id]),
            )
            for task in manifest.suite.tasks
        )
        return RunIndex(
            run_id=manifest.run_id,
            experiment=manifest.experiment.name,
            arms=tuple(manifest.experiment.arms),
            repeats=manifest.experiment.repeats,
            simulated=rows.simulated,
            tasks=tasks,
            notes=tuple(self._run_notes([line for task in tasks for line in task.trials])),
        )

    def trial(self, task: str, arm: str, repeat: int = 0, attempt: int | None = None) -> TrialDetail:
        """A trial's steps, patch and test log. The attempt is by default the one that `index` lists."""
        rows, trial = self._rows(), Trial(task=task, arm=arm, repeat=repeat)
        self.check(task, arm)
        if not (attempts := rows.trials.get(trial)):
            raise InputError(f"The arm {arm!r} has not run repeat {repeat} of {task!r}.")
        if attempt is not None and attempt not in attempts:
            raise InputError(f"{trial.id} has no attempt {attempt}. It has {', '.join(map(str, attempts))}.")
        line = rows.line(trial, attempt)
        outcome, calls = attempts[line.attempt].outcome, rows.calls(attempts[line.attempt])
        recording = self._recording(trial, line.attempt, calls)
        built = Steps(calls, recording, self._manifest.prices)
        dearest = max(built.steps, key=lambda step: step.dollars, default=None)
        first = next((call.thread for call in calls if not call.by_subagent), MAIN_THREAD)
        return TrialDetail(
            trial=line,
            detail=outcome.detail if outcome else "",
            attempts=tuple(
                Attempt(attempt=number, ending=each.ending, dollars=each.dollars, steps=len(each.places))
                for number, each in attempts.items()
            ),
            source=recording.source,
            prompt=encodable(recording.prompts.get(first, "")),
            steps=built.steps,
            fork=fork_of(built.steps, outcome, self._manifest.experiment.analysis.control),
            dearest_step=dearest.number if dearest and dearest.dollars else None,
            subagents=built.subagents(),
            actions=outcome.actions if outcome else {},
            claims=outcome.claims if outcome else {},
            patch=_text(self.path / Run.artifact("patches", trial, line.attempt, "diff")),
            test_log=_text(self.path / Run.artifact("grades", trial, line.attempt, "log")),
            notes=tuple(self._trial_notes(line, recording, calls)),
        )

    def totals(self) -> RunTotals:
        """What tools removed and added in each arm. It reads every trace, so it can take seconds."""
        rows, arms, problems = self._rows(), [], []
        lines = self._lines(rows)
        for arm in self._manifest.experiment.arms:
            own, traced = [line for line in lines if line.arm == arm], []
            for line in own:
                trial = Trial(task=line.task, arm=arm, repeat=line.repeat)
                if tally := self._tally(self.path / Run.artifact("traces", trial, line.attempt, "jsonl")):
                    traced.append((tally, rows.trials[trial][line.attempt].outcome))
                    problems += [tally.problem] if tally.problem else []
            arms.append(arm_totals(arm, len(own), traced))
        notes = [ESTIMATE] if any(arm.parts for arm in arms) else []
        if missing := len(lines) - sum(arm.traced for arm in arms):
            notes.append(f"These figures leave out {count(missing, 'trial')} with no trace.")
        if problems:
            notes.append(f"{count(len(problems), 'trace')} could not be read to the end. {problems[0]}")
        return RunTotals(arms=tuple(arms), notes=tuple(notes))

    def check(self, task: str | None = None, arm: str | None = None) -> None:
        """Refuse a task or an arm that the run does not have."""
        tasks, arms = [each.id for each in self._manifest.suite.tasks], self._manifest.experiment.arms
        if task is not None and task not in tasks:
            holding = [each for each in tasks if task.lower() in each.lower()]
            nearest = (
                f"Did you mean {holding[0]!r}?" if len(holding) == 1 else suggest(task, holding or tasks)
            )
            raise InputError(f"The run has no task {task!r}. {nearest}")
        if arm is not None and arm not in arms:
            raise InputError(f"The run has no arm {arm!r}. {suggest(arm, arms)}")

    def _rows(self) -> RunRows:
        with self._lock:
            paths = self._run.call_rows.path, self._run.outcomes.path
            sizes = [path.stat().st_size if path.exists() else 0 for path in paths]
            if self._latest is None or self._latest[0] != sizes:
                self._latest = sizes, RunRows(self._run)
            return self._latest[1]

    def _lines(self, rows: RunRows) -> list[TrialLine]:
        arms = {arm: place for place, arm in enumerate(self._manifest.experiment.arms)}
        tasks = {task.id for task in self._manifest.suite.tasks}
        trials = [trial for trial in rows.trials if trial.arm in arms and trial.task in tasks]
        return list(map(rows.line, sorted(trials, key=lambda trial: (arms[trial.arm], trial.repeat))))

    def _recording(self, trial: Trial, attempt: int, calls: list[Call]) -> Recording:
        if (trace := self.path / Run.artifact("traces", trial, attempt, "jsonl")).exists():
            return from_trace(trace)
        if (transcript := self.path / Run.artifact("transcripts", trial, attempt, "json")).exists():
            return from_transcript(transcript, calls)
        return Recording()

    def _tally(self, trace: Path) -> Tally | None:
        if not trace.exists():
            return None
        size = trace.stat().st_size
        if trace not in self._tallies or self._tallies[trace][0] != size:
            self._tallies[trace] = size, Tally.of(from_trace(trace))
        return self._tallies[trace][1]

    def _run_notes(self, lines: Sequence[TrialLine]) -> Iterator[str]:
        experiment = self._manifest.experiment
        planned = len(self._manifest.suite.tasks) * len(experiment.arms) * experiment.repeats
        if (graded := sum(line.solved is not None for line in lines)) < planned:
            yield f"{graded:,} of the {count(planned, 'planned trial')} have been graded."
        if unknown := sum(line.unknown_calls for line in lines):
            yield f"The cost of {count(unknown, 'call')} is not wholly known, and may be higher."
        if self._published:
            yield _PUBLISHED
        elif lines and not (self.path / "traces").exists():
            yield f"What tools changed cannot be shown. The run has no traces: {_NO_TRACE}."

    def _trial_notes(self, line: TrialLine, recording: Recording, calls: list[Call]) -> Iterator[str]:
        if line.ending == UNFINISHED:
            yield "No end is recorded: this attempt is still running, or was killed."
        if recording.problem:
            yield recording.problem
        if self._published:
            yield _PUBLISHED
        elif recording.source == "rows" and calls:
            yield f"Commands and what tools changed cannot be shown. This attempt has no trace: {_NO_TRACE}."
        elif recording.source == "transcript":
            yield f"What tools changed cannot be shown. This attempt has no trace: {_NO_TRACE}."
        missing = sum(call.answered and call.id not in recording.replies for call in calls)
        if missing and recording.source != "rows":
            yield f"The {recording.source} lacks the text of {count(missing, 'step')}."


def _other_study(path: Path) -> str | None:
    """Only a benchmark's manifest names no study. One that cannot be read is left to `Run` to explain."""
    with suppress(OSError, ValueError, AttributeError, RecursionError):
        study = json.loads((path / "manifest.json").read_bytes()).get("study")
        return study and str(study.get("kind") if isinstance(study, dict) else study)
    return None


def _disagree(lines: Sequence[TrialLine]) -> bool:
    solved: dict[str, dict[int, bool]] = defaultdict(dict)
    for line in lines:
        if line.solved is not None:
            solved[line.arm][line.repeat] = line.solved
    return any(
        sum(one[repeat] - other[repeat] for repeat in one.keys() & other.keys())
        for one, other in combinations(solved.values(), 2)
    )


def _text(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        if (left_out := path.stat().st_size - MAX_FILE_BYTES) <= 0:
            return file.read().decode(errors="replace")
        start = file.read(MAX_FILE_BYTES // 2)
        file.seek(left_out, 1)
        gap = f"\n[{left_out:,} bytes are left out. The whole is in {encodable(path)}]\n"
        return gap.join(each.decode(errors="replace") for each in (start, file.read(MAX_FILE_BYTES // 2)))
