"""The command line.

Exit 0: the work was done, whatever the verdict. 1: it failed or is incomplete. 2: bad input.
"""

import argparse
import importlib
import logging
import sys
from collections.abc import Sequence

from tarebench import __version__

# Each is a module here with `arguments(parser)` and `main(args)`. Only the one that is used is imported.
COMMANDS = {
    "run": "Run an experiment, or resume it",
    "report": "Give the verdict on a run",
    "analyze": "Give the verdict on rows or logs from elsewhere",
    "simulate": "Serve the simulated provider alone",
}


def main(argv: Sequence[str] | None = None) -> int:
    argv = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="tarebench", description="Measure dollars per task really solved.")
    parser.add_argument("--version", action="version", version=__version__)
    choices = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        choices.add_parser(name, help=summary)
    parser.parse_args(argv[:1] or ["--help"])

    from tarebench.cli.output import complain
    from tarebench.core.errors import Fault, InputError

    command = importlib.import_module(f"tarebench.cli.{argv[0]}")
    parser = argparse.ArgumentParser(prog=f"tarebench {argv[0]}", description=f"{COMMANDS[argv[0]]}.")
    parser.set_defaults(argv=argv)
    command.arguments(parser)
    log = logging.getLogger("tarebench")
    log.handlers, log.level, log.propagate = [logging.StreamHandler()], logging.INFO, False
    try:
        return int(command.main(parser.parse_intermixed_args(argv[1:])))
    except InputError as error:
        complain(f"error: {error}")
        return 2
    except BrokenPipeError:
        return 1
    except (Fault, OSError) as error:
        complain(f"error: {error}")
        return 1
    except KeyboardInterrupt:
        complain("Interrupted.")
        return 1
