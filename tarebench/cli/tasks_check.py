"""The command `tasks check`: check that each task can be solved and failed."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tarebench.cli.options import add_json, add_overrides
from tarebench.cli.output import complain, show
from tarebench.config import choices, compose
from tarebench.grading import GRADERS
from tarebench.grading.task_check import check_tasks
from tarebench.report.document import Document
from tarebench.setup.benchmark import choose_sandboxes
from tarebench.tasks import SUITES

_LOG_LINES = 20


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "suite", metavar="SUITE", help="a suite's name, a folder of tasks, or one task's folder"
    )
    add_overrides(parser, "such as sandbox=docker, workers=8 or suite.only=[ID]")
    add_json(parser)


def main(args: Namespace) -> int:
    is_folder = args.suite not in choices("suite", args.config_dir) and Path(args.suite).is_dir()
    suite = f"suite.path={args.suite}" if is_folder else f"suite={args.suite}"
    config = compose([suite, *args.overrides, "name=check"], args.config_dir, needs_experiment=False)
    suite_part = SUITES.build(config.suite, "suite")
    grader, tasks = GRADERS.build(suite_part.grader, "suite.grader"), suite_part.load()
    sandboxes = choose_sandboxes(config.sandbox, trusted=True)
    results = []
    for result in check_tasks(tasks, grader, sandboxes, config.workers):
        results.append(result.model_dump(exclude={"log"}))
        complain(f"FAIL {result.task}: {result.problem}" if result.problem else f"ok   {result.task}")
        for line in result.log.splitlines()[-_LOG_LINES:]:
            complain(f"       {line[:200].expandtabs()}")
    sound = sum(not result["problem"] for result in results)
    line = f"{sound} of {len(tasks)} tasks are sound in {sandboxes.kind} sandboxes."
    show(
        {"schema": 1, "sandbox": sandboxes.kind, "tasks": results}, Document(verdict=line), as_json=args.json
    )
    return int(sound < len(tasks))
