from argparse import ArgumentParser, ArgumentTypeError, Namespace
from datetime import date
from pathlib import Path

from pydantic import RootModel

from tarebench.analysis import markdown, render
from tarebench.analysis.readers import Format, Pricer, Source, analyze_sources
from tarebench.cli.options import add_json
from tarebench.cli.output import show
from tarebench.config.compose import user_folders
from tarebench.core.errors import InputError
from tarebench.core.models import Json, read_yaml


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
    prices.add_argument(
        "--date", type=parse_day, metavar="YYYY-MM-DD", help="use this day's prices for every row"
    )
    prices.add_argument("--model", default="", help="the model of rows that name none")
    prices.add_argument("--no-pricing", action="store_true", help="leave their cost unknown")
    prices.add_argument("--config-dir", type=Path, metavar="DIR", help="holds your prices/ (default: ./conf)")


def add_format(parser: ArgumentParser) -> None:
    """The options that the table reader's errors name."""
    tables = parser.add_argument_group("reading tables")
    tables.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="FIELD=COLUMN",
        help="the column that holds a field, as in solved=ok; FIELD= leaves the field out",
    )
    tables.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    tables.add_argument("--encoding", default=Format.encoding, help="of the text (default: UTF-8)")


def table_format(args: Namespace) -> Format:
    columns: dict[str, str] = {}
    for text in args.column:
        field, equals, column = (part.strip() for part in text.partition("="))
        if not equals or columns.setdefault(field, column) != column:
            raise InputError(f"--column {text}: write FIELD=COLUMN, once for a field, as in solved=ok.")
    return Format(columns, args.decimal, args.encoding)


def parse_day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"write the day as 2026-10-03, not {text!r}") from None


def main(args: Namespace) -> int:
    if args.json and args.markdown:
        raise InputError("Give --json or --markdown, not both.")
    design = read_yaml(RootModel[Json], args.design).root if args.design else {}
    design |= {key: value for key in ("control", "margin", "alpha") if (value := vars(args)[key]) is not None}
    pricer = Pricer(user_folders(args.config_dir), args.date, args.model, enabled=not args.no_pricing)
    summary = analyze_sources(
        [Source.parse(text) for text in args.sources], design, table_format(args), pricer
    )
    if args.markdown:
        print(markdown(summary, full=not args.brief), end="")
    else:
        show(summary.to_dict(), render(summary, full=not args.brief), as_json=args.json)
    return 0
