"""The command `site`: render the published results."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tarebench.cli.output import complain
from tarebench.core.text import count
from tarebench.publish.site import build


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write the site")
    parser.add_argument(
        "--results",
        type=Path,
        default=Path("results"),
        metavar="DIR",
        help="published results (default: ./results)",
    )
    parser.add_argument("--source", default="", metavar="URL", help="where readers can clone tarebench")


def main(args: Namespace) -> int:
    pages = build(args.results, args.out, args.source)
    complain(f"Wrote {count(len(pages), 'page')}. Open {args.out / 'index.html'}")
    return 0
