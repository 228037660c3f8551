"""The command `analyze`: the verdict on rows or logs from elsewhere."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tarebench.analysis.imported import analyze_sources
from tarebench.cli.options import add_config_dir, add_json, day
from tarebench.cli.output import show
from tarebench.cli.tables import add_format, design_of, table_format
from tarebench.core.errors import InputError
from tarebench.core.installed import user_folders
from tarebench.importers import Pricer, Source
from tarebench.report.benchmark import markdown, render


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="+",
        metavar="[NAME=]PATH",
        help="a table (CSV, TSV or JSON lines) or a run's folder; or for each arm a table, a SWE-bench "
        "report, an Inspect AI log or a Harbor job",
    )
    parser.add_argument("--control", metavar="ARM", help="the arm that the others are compared with")
    parser.add_argument("--margin", type=float, help="the loss of solve rate to tolerate (default: 0.05)")
    parser.add_argument("--alpha", type=float, help="the error budget of all contrasts (default: 0.05)")
    parser.add_argument("--design", type=Path, metavar="FILE", help="contrasts and gates, in YAML")
    add_json(parser)
    parser.add_argument("--markdown", action="store_true", help="print the result for a pull request")
    parser.add_argument("--brief", action="store_true", help="print only the main tables and the verdict")

    add_format(parser)

    prices = parser.add_argument_group("pricing rows that have tokens and no cost")
    prices.add_argument("--date", type=day, metavar="YYYY-MM-DD", help="use this day's prices for every row")
    prices.add_argument("--model", default="", help="the model of rows that name none")
    prices.add_argument("--no-pricing", action="store_true", help="leave their cost unknown")
    add_config_dir(parser)


def main(args: Namespace) -> int:
    if args.json and args.markdown:
        raise InputError("Give --json or --markdown, not both.")
    design = design_of(args, "control", "margin", "alpha")
    pricer = Pricer(user_folders(args.config_dir), args.date, args.model, enabled=not args.no_pricing)
    summary = analyze_sources(
        [Source.parse(text) for text in args.sources], design, table_format(args), pricer
    )
    if args.markdown:
        print(markdown(summary, full=not args.brief), end="")
    else:
        show(summary.to_dict(), render(summary, full=not args.brief), as_json=args.json)
    return 0
