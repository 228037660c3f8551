"""The command `analyze`: the verdict on rows or logs from elsewhere."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from tarebench.analysis import Summary
from tarebench.analysis.imported import analyze_sources
from tarebench.cli.options import add_config_dir, day
from tarebench.cli.reporting import add_outputs, check_outputs, present
from tarebench.cli.require import add_require, check_summary, exit_code
from tarebench.cli.tables import add_format, design_of, table_format
from tarebench.core.errors import InputError
from tarebench.core.installed import user_folders
from tarebench.importers import Pricer, Source
from tarebench.report.benchmark import document
from tarebench.report.next_step import origin_of


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="+",
        metavar="[NAME=]PATH",
        help="a table (CSV, TSV or JSON lines) or a run's folder; or for each arm a table, a SWE-bench "
        "report, an Inspect AI log, a Harbor job or a Terminal-Bench run. Costs may be in a second file",
    )
    parser.add_argument("--control", metavar="ARM", help="the arm that the others are compared with")
    parser.add_argument("--margin", type=float, help="the loss of solve rate to tolerate (default: 0.05)")
    parser.add_argument("--alpha", type=float, help="the error budget of all contrasts (default: 0.05)")
    parser.add_argument("--design", type=Path, metavar="FILE", help="contrasts and gates, in YAML")
    add_outputs(parser)
    add_require(parser)
    parser.add_argument("--brief", action="store_true", help="leave out the details, which is the default")

    add_format(parser)

    prices = parser.add_argument_group("pricing rows that have tokens and no cost")
    prices.add_argument("--date", type=day, metavar="YYYY-MM-DD", help="use this day's prices for every row")
    prices.add_argument("--model", default="", help="the model of rows that name none")
    prices.add_argument("--no-pricing", action="store_true", help="leave their cost unknown")
    add_config_dir(parser)


def main(args: Namespace) -> int:
    sources = [Source.parse(text) for text in args.sources]
    read = [source.rows for source in sources if isinstance(source.rows, Path)]
    check_outputs(args, [*read, *filter(None, [args.design])])
    if args.brief and args.full:
        raise InputError("Give --brief or --full, not both.")
    design = design_of(args, "control", "margin", "alpha")
    pricer = Pricer(user_folders(args.config_dir), args.date, args.model, enabled=not args.no_pricing)
    summary = analyze_sources(sources, design, table_format(args), pricer)
    data = summary.to_dict()
    check_summary(args, data)
    # The commands of a run are for its own design.
    origin = None if summary.imported or design else origin_of(read[0], shared=args.markdown)
    present(args, data, document(summary, origin=origin), partial(_page, summary))
    return exit_code(args, data)


def _page(summary: Summary) -> str:
    from tarebench.publish.site import render_page  # Slow to import.

    return render_page("studies/table.html", summary.to_dict(), summary.experiment or "Imported rows")
