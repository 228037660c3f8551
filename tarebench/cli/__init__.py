"""The command line.

Exit 0: the work was done, whatever the verdict. 1: it failed or is incomplete. 2: bad input.
3: what --require asks for is not met.
"""

import argparse
import importlib
import io
import logging
import resource
import sys
from collections.abc import Sequence
from contextlib import suppress

from tarebench import __version__
from tarebench.cli.pipes import outliving_readers

# Each is a module here with `arguments(parser)` and `main(args)`. Only the one that is used is imported.
COMMANDS = {
    "run": "Run an experiment, or resume it",
    "plan": "Give an experiment's trials, dollars and chance of a verdict, without spending",
    "report": "Give the verdict on a run",
    "show": "List a run's tasks, or give one task's steps and what the tools changed",
    "view": "Open a run's tasks and steps in the browser",
    "analyze": "Give the verdict on rows or logs from elsewhere",
    "site": "Render the published results as a static site",
    "register": "Fix an experiment's design in a lock, before it runs",
    "publish": "Copy a run into results/, with nothing private in it",
    "verify": "Recompute the published results, and check the figures that cite them",
    "ab": "Give the verdict of the holdout on live work",
    "replay": "Estimate what interventions would have done to the bill of recorded runs",
    "ceiling": "Give the most that routing and output cutting could take off a bill",
    "reconcile": "Compare the meter with a provider's usage or cost export",
    "migration": "Give decision equivalence and the migration gates, for a run or rows from elsewhere",
    "tasks mine": "Make a suite of tasks from the fixes in a git history",
    "tasks check": "Prove that each task's reference passes and its untouched repository fails",
    "tasks new": "Start a task from a template, or from a fix in your own repository",
    "router": "Measure a router's guesses on labelled prompts",
    "proxy": "Hold out a random share of live sessions, behind a local address",
    "wrap": "Run your agent as one session of a randomised holdout",
    "doctor": "Check this machine, and say how to fix what it lacks",
    "simulate": "Serve the simulated provider alone",
}
_OPEN_FILES = 10_240
"""The most that every macOS grants."""


def main(argv: Sequence[str] | None = None) -> int:
    argv = list(sys.argv[1:] if argv is None else argv)
    name = next((name for name in COMMANDS if argv[: len(name.split())] == name.split()), None)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    if name == "run":
        _allow_open_files()
    with outliving_readers():
        if name is None:
            return _guide(argv)
        try:
            return _run(name, argv)
        except KeyboardInterrupt:
            print("Interrupted.", file=sys.stderr)
            return 1


def _allow_open_files() -> None:
    """Each trial holds some dozens of sockets, and a macOS terminal allows 256 files in all."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _run(name: str, argv: list[str]) -> int:

    from tarebench.cli.output import complain, explain
    from tarebench.core.errors import Fault, InputError

    command = importlib.import_module(f"tarebench.cli.{name.replace(' ', '_')}")
    parser = argparse.ArgumentParser(prog=f"tarebench {name}", description=f"{COMMANDS[name]}.")
    parser.set_defaults(argv=argv)
    command.arguments(parser)
    log = logging.getLogger("tarebench")
    log.handlers, log.level, log.propagate = [logging.StreamHandler()], logging.INFO, False
    # What follows a wrapped command is that command's own. Elsewhere, options may stand anywhere.
    parse = parser.parse_args if name == "wrap" else parser.parse_intermixed_args
    try:
        return int(command.main(parse(argv[len(name.split()) :])))
    except InputError as error:
        complain(f"error: {error}")
        return 2
    except Fault as error:
        complain(f"error: {error}")
        return 1
    except OSError as error:
        complain(f"error: {explain(error, _elsewhere(name, parser))}")
        return 1


def _elsewhere(name: str, parser: argparse.ArgumentParser) -> str:
    """How the command is told to write to another place."""
    usage = parser.format_usage()
    options = (option for option in ("--out", "--store", "--results") if f"{option} " in usage)
    option = "out=DIR" if name == "run" else next(options, None)
    return f"choose another place with {option}" if option else "work in a folder that you can write to"


def _guide(argv: list[str]) -> int:
    if argv == ["--version"]:
        print(__version__)
        return 0
    words = [word for word in argv if word not in ("-h", "--help")]
    related = [name for name in COMMANDS if name.split()[:1] == words[:1]]
    lost = bool(words) and not (related and words == argv[:1] != argv)
    lines = [f"error: {' '.join(words[:2])!r} is not a command.", ""] if lost else []
    lines += ["usage: tarebench COMMAND [--help]", "", "Measure dollars per task really solved.", ""]
    lines += [f"  {name:13}{COMMANDS[name]}" for name in related or COMMANDS]
    print("\n".join(lines), file=sys.stderr if lost else sys.stdout)
    return 2 if lost else 0
