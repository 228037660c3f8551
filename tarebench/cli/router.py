"""The command `router`: measure a router's guesses."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tarebench.cli.reporting import add_outputs, check_outputs, present
from tarebench.core.installed import shipped
from tarebench.core.models import Json
from tarebench.interventions.router import Router
from tarebench.report.document import Document, Section
from tarebench.studies.router_accuracy import measure


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="JSON lines with prompt and tier")
    parser.add_argument(
        "--command", type=shlex.split, default=(), help="your router, in place of the reference"
    )
    add_outputs(parser)


def main(args: Namespace) -> int:
    check_outputs(args, args.files)
    router = Router(kind="router", command=args.command)
    router.check()
    ours = {"tuned on": "tuned.jsonl", "never tuned on": "held_out.jsonl"}
    sets = {ascii(path.name)[1:-1]: path for path in args.files}
    results = {
        name: measure(router, path)
        for name, path in (
            sets or {name: shipped("agents", "router", file) for name, file in ours.items()}
        ).items()
    }
    caption = "95% Wilson intervals." + (
        "" if sets else " The shipped prompts are model-written and model-labelled."
    )
    rows = [
        [figure.replace("_", " "), *(_cell(result[figure]) for result in results.values())]
        for figure in list(next(iter(results.values())))[1:]
    ]
    view = Document(sections=[Section("accuracy", "", ["", *results], rows)], notes=[caption])
    present(args, {"schema": 1, "sets": results}, view)
    return 0


def _cell(share: Json) -> str:
    return "{count}/{of} {value:.0%} ({low:.0%} to {high:.0%})".format(**share) if share["of"] else "-"
