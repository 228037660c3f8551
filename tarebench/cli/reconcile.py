"""The command `reconcile`: compare the meter with a provider's export."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tarebench.cli.options import add_config_dir, share
from tarebench.cli.reporting import add_outputs, check_outputs, present
from tarebench.cli.tables import add_format, table_format
from tarebench.core.errors import InputError
from tarebench.core.installed import user_folders
from tarebench.core.prices import Catalog
from tarebench.importers.trajectories import Skipped
from tarebench.studies.estimates.admin_api import is_report
from tarebench.studies.estimates.bill import read_bill
from tarebench.studies.estimates.reconcile import reconcile, render
from tarebench.studies.estimates.spend import read_spend, require_calls


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "runs",
        nargs="+",
        type=Path,
        metavar="RUN",
        help="a folder that holds a calls.jsonl, a folder of such folders, or an agent's own logs",
    )
    parser.add_argument(
        "bill",
        type=Path,
        metavar="BILL",
        help="the provider's usage or cost export as CSV, or one or more pages of the Admin API's JSON",
    )
    parser.add_argument(
        "--api-key", metavar="NAME", help="keep the bill's rows of the key with this name or id"
    )
    parser.add_argument("--workspace", metavar="NAME", help="keep the bill's rows of this workspace")
    parser.add_argument("--tolerance", type=share, default=0.01, metavar="SHARE", help="(default: 1%%)")
    add_config_dir(parser)
    add_outputs(parser)
    add_format(parser)


def main(args: Namespace) -> int:
    check_outputs(args, [*args.runs, args.bill])
    if args.bill.is_dir():
        raise InputError(f"{args.bill} is a folder. The bill comes last: tarebench reconcile RUN BILL.csv")
    runs, pages, form = list(args.runs), [args.bill], table_format(args)
    while len(runs) > 1 and is_report(args.bill, form.encoding) and is_report(runs[-1], form.encoding):
        pages.insert(0, runs.pop())
    require_calls(runs, "Give the runs, then one bill.")
    catalog, skipped = Catalog.load(user_folders(args.config_dir)), Skipped()
    only = {field: value for field in ("api_key", "workspace") if (value := vars(args)[field])}
    bill = read_bill(pages, catalog, only, form)
    data = reconcile(read_spend(runs, catalog, skipped, billed=True), bill, args.tolerance)
    data["skipped"] = dict(skipped)
    present(args, data, render(data))
    return 0
