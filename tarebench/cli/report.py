from argparse import ArgumentParser, Namespace
from pathlib import Path

from tarebench.analysis import render, summarize
from tarebench.cli.options import add_json
from tarebench.cli.output import show
from tarebench.store import Run


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="a run's folder")
    add_json(parser)


def main(args: Namespace) -> int:
    summary = summarize(Run(args.run))
    show(summary.to_dict(), render(summary, full=True), as_json=args.json)
    return 0
