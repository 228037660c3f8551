"""The command `tasks mine`: make a suite from a git history."""

import os
import secrets
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from tarebench.cli.mined_report import mined_report
from tarebench.cli.options import add_json, add_overrides, expanded
from tarebench.cli.output import complain, show
from tarebench.config import compose
from tarebench.core.clock import monotonic
from tarebench.core.config import Config
from tarebench.core.endings import Ending
from tarebench.core.errors import Fault, InputError
from tarebench.core.models import digest
from tarebench.core.privacy import printable_command
from tarebench.core.task import Task
from tarebench.core.text import count
from tarebench.grading.named import run_hidden
from tarebench.grading.task_check import shell_problem
from tarebench.sandbox import Sandboxes
from tarebench.sandbox.runners import Report
from tarebench.setup.benchmark import choose_sandboxes
from tarebench.studies.prompt_writer import prompt_writer
from tarebench.tasks.mined import MinedSuite
from tarebench.tasks.mining import commits
from tarebench.tasks.mining.commits import Search, find_candidates
from tarebench.tasks.mining.dates import parse_day
from tarebench.tasks.mining.environments import Environments
from tarebench.tasks.mining.history import Repository
from tarebench.tasks.mining.journal import Entry, Journal, Reason, Rejected
from tarebench.tasks.mining.miner import Miner
from tarebench.tasks.mining.prompts import rewrite_stored
from tarebench.tasks.mining.validate import Validator

# Mining stops after so many rejections in a row, since older commits seldom do better.
_MOST_UNBUILT, _MOST_REJECTED = 5, 40
_LOG_LINES = 25


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("repo", nargs="?", metavar="REPO", help="a git repository (default: this one)")
    add_overrides(parser, "such as sandbox=local, sandbox.build_network=host or budget_usd=5")
    parser.add_argument("--out", required=True, metavar="DIR", help="the suite's folder, new or mined before")
    add_json(parser)
    add = parser.add_argument_group("which commits").add_argument
    add("--limit", type=_at_least(1), default=50, metavar="N", help="the newest N tasks (default: 50)")
    add("--since", metavar="DATE", help="such as 2025-06-30, 2025 or '6 months ago'")
    add("--until", metavar="DATE", help="the last day")
    add("--path", action="append", default=[], help="only changes to code in this folder or glob; repeatable")
    add("--branch", default="HEAD", metavar="REV", help="a branch, tag or commit (default: HEAD)")
    for unit, most in (("files", Search.max_files), ("lines", Search.max_lines)):
        described = f"the most {unit} of code that a fix may change (default: {most})"
        add(f"--max-{unit}", type=_at_least(1), default=most, metavar="N", help=described)
    add("--retry", action="store_true", help="run the commits that were rejected before again")
    add = parser.add_argument_group("how tests run").add_argument
    add("--base-image", metavar="IMAGE", help="in place of the language's official image")
    add("--dockerfile", metavar="FILE", help="installs dependencies; gets no source and no credentials")
    add(
        "--test-command",
        metavar="COMMAND",
        help="your own, which writes JUnit XML; may use {files}, {report}",
    )
    add("--runs", type=_at_least(2), default=3, metavar="N", help="runs with the fix (default: 3)")
    add("--timeout", type=_at_least(1), default=150, metavar="SECONDS", help="for one run (default: 150)")
    add = parser.add_argument_group("prompts").add_argument
    add(
        "--prompt-model",
        metavar="MODEL",
        help="writes the prompts, also of tasks mined before; needs a key and budget_usd=DOLLARS",
    )


def main(args: Namespace) -> int:
    if args.repo and "=" in args.repo and not expanded(args.repo).exists():
        args.repo, args.overrides = None, [args.repo, *args.overrides]
    config = compose([*args.overrides, "name=mine"], args.config_dir, needs_experiment=False)
    out, start = expanded(args.out), monotonic()
    search = Search(
        revision=args.branch,
        since=parse_day(args.since) if args.since else None,
        until=parse_day(args.until, last=True) if args.until else None,
        paths=args.path,
        max_files=args.max_files,
        max_lines=args.max_lines,
    )
    try:
        with _miner(args, config, out, search) as (miner, sandboxes):
            if args.prompt_model:
                _rewrite(miner, search)
            stopped = _mine(miner, search, args.limit)
            miner.suite.compact()
    except KeyboardInterrupt:
        complain(f"\nInterrupted. The tasks so far are kept. To resume:\n  {printable_command(args.argv)}")
        return 1
    data, document = mined_report(
        out, config, sandboxes.kind, timeout=args.timeout, seconds=monotonic() - start, stopped=stopped
    )
    show(data, document, as_json=args.json)
    return int(not data["tasks"])


@contextmanager
def _miner(args: Namespace, config: Config, out: Path, search: Search) -> Iterator[tuple[Miner, Sandboxes]]:
    """All that can be refused is, before the folder is made."""
    with ExitStack() as stack:
        repository = stack.enter_context(Repository(expanded(args.repo or os.curdir)))
        candidates = find_candidates(repository, search)
        # With no Docker engine, old code and its installers would run on this machine unasked.
        sandboxes = choose_sandboxes(config.sandbox, trusted=False)
        writer = stack.enter_context(prompt_writer(config, args.prompt_model, out))
        suite, dockerfile = MinedSuite(out), expanded(args.dockerfile) if args.dockerfile else None
        own = {"base_image": args.base_image, "test_command": args.test_command}
        known = list(suite.recipes().values())
        environments = Environments(repository.git_dir, sandboxes, dockerfile=dockerfile, known=known, **own)
        if not next(candidates, None):
            narrowed = search.since or search.until or search.paths
            raise InputError(
                f"No commit in {repository.path} changes both code and tests"
                + (", within those dates and paths." if narrowed else ".")
                + " If it is a shallow clone, run: git fetch --unshallow"
            )
        journal = stack.enter_context(Journal.opened(out))
        if args.prompt_model:
            stack.callback(lambda: complain(writer.summary()))
        pool = ThreadPoolExecutor(config.workers)
        stack.enter_context(pool)
        stack.enter_context(closing(sandboxes)).start(f"mine-{secrets.token_hex(4)}", [])
        stack.callback(pool.shutdown, wait=False, cancel_futures=True)
        recipe = dockerfile and dockerfile.read_bytes().hex()
        miner = Miner(
            repository,
            suite,
            journal,
            environments,
            Validator(partial(_run_tests, sandboxes, args.timeout), pool, args.runs),
            writer.write,
            partial(_prove, sandboxes),
            settings=digest([sandboxes.model_dump(mode="json"), own, recipe, args.timeout])[:16],
            retry=args.retry,
            ahead=config.workers,
        )
        yield miner, sandboxes


def _rewrite(miner: Miner, search: Search) -> None:
    for name, result in rewrite_stored(miner.suite, miner.repository, search.revision, miner.write_prompt):
        complain(f"{name}: {result}")


def _mine(miner: Miner, search: Search, limit: int) -> str:
    """Print each judgement. Returns why mining stopped short, if it did."""
    streak: list[Entry] = []
    complain(f"Running the tests of past fixes, newest first, for {count(limit, 'task')}. Ctrl-C loses none.")
    for entry in miner.mine(search, limit):
        if entry.reason != commits.Reason.MERGED:  # Its merge has a line.
            complain(_progress(entry, miner.kept, limit))
        streak = [] if entry.task else [*streak, entry] if entry.settings else streak
        unbuilt = sum(each.reason == Reason.ENVIRONMENT for each in streak)
        if unbuilt == len(streak) == _MOST_UNBUILT and not miner.suite.specs():
            log = miner.journal.log_of(entry.commit).read_text(encoding="utf-8", errors="replace")
            complain("\n".join(["", *log.splitlines()[-_LOG_LINES:], ""]))
            return f"No environment could be built for {unbuilt} commits in a row, so mining stopped."
        if len(streak) == _MOST_REJECTED:
            return f"Stopped after {len(streak)} rejections in a row. The same command looks further back."
    return "The search has no more candidates." if len(miner.suite.specs()) < limit else ""


def _progress(entry: Entry, kept: int, limit: int) -> str:
    detail = f": {entry.detail}" if entry.detail else ""
    place = f"{kept}/{limit}".rjust(2 * len(str(limit)) + 1)
    result = "kept" if entry.task else f"rejected, {entry.reason}"
    return f"{place} {entry.commit[:10]} {entry.subject[:60]}\n{' ' * len(place)}   {result}{detail}"


def _run_tests(sandboxes: Sandboxes, timeout: float, task: Task, patch: bytes) -> Report | None:
    with _blaming_the_commit(sandboxes):
        return run_hidden(task, patch, sandboxes, timeout)


def _prove(sandboxes: Sandboxes, task: Task) -> None:
    with _blaming_the_commit(sandboxes):
        if found := shell_problem(task, sandboxes):
            raise Rejected(Reason.UNSOUND, found.problem or "", found.log)


@contextmanager
def _blaming_the_commit(sandboxes: Sandboxes) -> Iterator[None]:
    """Tests that end their own sandbox would otherwise stop every resume at one commit."""
    try:
        yield
    except Fault as fault:
        if fault.ending == Ending.INTERRUPTED:
            raise
        sandboxes.check()
        raise Rejected(Reason.SANDBOX, str(fault)[:200], str(fault)) from None


def _at_least(least: int) -> partial[int]:
    def parse(least: int, text: str) -> int:
        if not (text.strip().isdecimal() and int(text) >= least):
            raise ArgumentTypeError(f"write a whole number of at least {least}, not {text!r}")
        return int(text)

    return partial(parse, least)
