"""The command `show`: a run's tasks, or the steps of one task's trials."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tarebench.cli.options import add_json
from tarebench.cli.output import show
from tarebench.core.endings import Ending
from tarebench.core.errors import InputError, suggest
from tarebench.viewer import terminal
from tarebench.viewer.models import TaskLine, TrialLine
from tarebench.viewer.reader import RunReader
from tarebench.viewer.rows import UNFINISHED

_ORDERS = {
    "task": lambda task: task.task,
    "cost": lambda task: -task.dollars,
    "steps": lambda task: -sum(trial.steps for trial in task.trials),
    "disagree": lambda task: (not task.disagree, -task.dollars),
}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="a run's folder")
    parser.add_argument("task", nargs="?", metavar="TASK", help="give this task's steps, not the list")
    listing = parser.add_argument_group("for the list of tasks")
    listing.add_argument(
        "--sort", choices=_ORDERS, help="what comes first (default: disagree, then the dearest)"
    )
    listing.add_argument("--disagree", action="store_true", help="only tasks on which the arms disagree")
    listing.add_argument(
        "--ending", metavar="NAME", help="only tasks with a trial that ended so, as step_limit"
    )
    listing.add_argument("--limit", type=int, metavar="N", help="only the first N tasks")
    one = parser.add_argument_group("for one task")
    one.add_argument("--arm", action="append", metavar="NAME", help="only this arm (repeatable)")
    one.add_argument("--repeat", type=int, metavar="N", help="only this repeat, counted from 0")
    one.add_argument("--attempt", type=int, metavar="N", help="an earlier attempt, counted from 0")
    one.add_argument("--step", type=int, metavar="N", help="only this step, in full")
    one.add_argument("--full", action="store_true", help="shorten no text")
    add_json(parser)


def main(args: Namespace) -> int:
    others = ("arm", "repeat", "attempt", "step", "full"), ("sort", "disagree", "ending", "limit")
    given = [name for name in others[bool(args.task)] if not _is_unset(getattr(args, name))]
    if given:
        raise InputError(
            f"--{given[0]} " + ("is for the list, so give no TASK." if args.task else "needs a TASK.")
        )
    (_show_task if args.task else _show_run)(RunReader(args.run), args)
    return 0


def _is_unset(value: object) -> bool:
    return value is None or value is False


def _show_run(reader: RunReader, args: Namespace) -> None:
    endings = [*(ending.value for ending in Ending), UNFINISHED]
    if args.ending is not None and args.ending not in endings:
        raise InputError(f"No trial can end as {args.ending!r}. {suggest(args.ending, endings)}")
    if args.limit is not None and args.limit < 1:
        raise InputError("--limit must be at least 1.")

    def wanted(task: TaskLine) -> bool:
        ended = args.ending is None or any(trial.ending == args.ending for trial in task.trials)
        return bool(task.trials) and ended and (task.disagree or not args.disagree)

    index = reader.index()
    tasks = sorted(filter(wanted, index.tasks), key=_ORDERS[args.sort or "disagree"])[: args.limit]
    if args.json:
        data = index.model_copy(update={"tasks": tuple(tasks)}).model_dump(mode="json")
        show(data | {"totals": reader.totals().model_dump(mode="json")}, "", as_json=True)
        return
    # The list is printed first, since the totals read every trace.
    show(None, terminal.task_list(index, tasks), as_json=False)
    print(flush=True)
    show(None, terminal.totals(reader.totals(), args.run, tasks), as_json=False)


def _show_task(reader: RunReader, args: Namespace) -> None:
    reader.check(args.task)
    for arm in args.arm or ():
        reader.check(arm=arm)

    def wanted(line: TrialLine) -> bool:
        return line.arm in (args.arm or [line.arm]) and args.repeat in (None, line.repeat)

    index = reader.index()
    task = next(each for each in index.tasks if each.task == args.task)
    if not (lines := list(filter(wanted, task.trials))):
        has = ", ".join(f"{line.arm} (repeat {line.repeat})" for line in task.trials[:20])
        raise InputError(f"No such trial of {task.task!r} has started." + (f" It has {has}." if has else ""))
    trials = [reader.trial(line.task, line.arm, line.repeat, args.attempt) for line in lines]
    most = max(len(each.steps) for each in trials)
    if args.step is not None and not 1 <= args.step <= most:
        raise InputError(
            f"There is no step {args.step}. Steps count from 1, and the longest trial has {most}."
        )
    if args.json:
        if args.step:
            trials = [t.model_copy(update={"steps": t.steps[args.step - 1 : args.step]}) for t in trials]
        data = {"run_id": index.run_id, "simulated": index.simulated, "task": task.task}
        show(data | {"trials": [each.model_dump(mode="json") for each in trials]}, "", as_json=True)
        return
    show(None, terminal.comparison(index, trials), as_json=False)
    terminal.print_trials(trials, step=args.step, full=args.full)
