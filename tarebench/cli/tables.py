"""Arguments of the commands that read and analyse other people's tables."""

from argparse import ArgumentParser, Namespace

from pydantic import RootModel

from tarebench.core.errors import InputError
from tarebench.core.models import Json, read_yaml
from tarebench.importers import Format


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


def design_of(args: Namespace, *options: str) -> Json:
    """The keys of the file that --design names, overruled by those of `options` that were given."""
    written = read_yaml(RootModel[Json], args.design).root if args.design else {}
    return written | {key: value for key in options if (value := vars(args)[key]) is not None}
