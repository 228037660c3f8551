"""The command `ab`: the holdout's verdict."""

import shlex
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import replace
from pathlib import Path

from tarebench.cli.options import add_config_dir
from tarebench.cli.reporting import add_outputs, check_outputs, present
from tarebench.cli.tables import add_format, table_format
from tarebench.core.errors import InputError
from tarebench.core.estimate import Estimate
from tarebench.core.installed import user_folders
from tarebench.core.models import validate
from tarebench.core.prices import Catalog
from tarebench.holdout import analysis
from tarebench.holdout.analysis import HoldoutSummary, Settings, report
from tarebench.holdout.analysis.verdict_text import ratio_text, telling
from tarebench.holdout.repricing import priced_sessions
from tarebench.holdout.store import Holdout
from tarebench.report.document import Opening


def arguments(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--store", "--dir", type=Path, metavar="DIR", help="the folder that wrap and proxy used"
    )
    source.add_argument(
        "--sessions",
        type=Path,
        metavar="FILE",
        help="a table from elsewhere, in order of assignment: arm, cost_usd, holdout_rate",
    )
    parser.add_argument("--method", choices=list(analysis.METHODS), help="default: the store's, or betting")
    parser.add_argument(
        "--cap-usd",
        "--cap",
        type=float,
        metavar="USD",
        help="on a session's cost (default: the store's, or 500)",
    )
    parser.add_argument(
        "--window", type=_days, metavar="DAYS", help="a fixed-sample look at the days up to the last session"
    )
    parser.add_argument("--treatment", metavar="NAME", help="where there were several (default: the latest)")
    add_config_dir(parser)
    add_outputs(parser)
    add_format(parser)


def _days(text: str) -> float:
    try:
        return float(text.lower().removesuffix("d"))
    except ValueError:
        raise ArgumentTypeError(f"write a number of days, such as 30, not {text!r}") from None


def main(args: Namespace) -> int:
    given = {"method": args.method, "cap_usd": args.cap_usd, "window_days": args.window}
    given["treatment"] = args.treatment
    given = {name: value for name, value in given.items() if value is not None}
    settings = validate(Settings, given, "ab")
    check_outputs(args, [args.sessions or Holdout(args.store).path])
    if args.sessions:
        fixed, (sessions, notes) = None, analysis.read_sessions(args.sessions, table_format(args))
    else:
        store = Holdout(args.store)
        if args.store and not store.path.is_dir():
            raise InputError(f"There is no folder {args.store}. For a table, use --sessions FILE.")
        # The settings are read second, so that the cap is the one chosen before these sessions.
        rows, notes = priced_sessions(store, Catalog.load(user_folders(args.config_dir)))
        sessions, stored = analysis.tidy(rows), store.settings
        fixed = Settings(method=stored.method, cap_usd=stored.cap_usd)
        settings = fixed.model_copy(update=given)
    if args.window and (undated := int(sessions["started_at"].isna().sum())):
        raise InputError(f"--window needs each session's started_at, and {undated:,} have none.")
    summary = analysis.analyse_sessions(sessions, settings, fixed, notes)
    command = shlex.join(["tarebench", *args.argv])
    present(args, summary.to_dict(), report.document(summary), lambda: _page(summary, command))
    return 0


def _page(summary: HoldoutSummary, command: str) -> str:
    from tarebench.publish.site import render_page

    whole = report.document(summary)
    return render_page(
        "ab.html",
        summary.to_dict(),
        report.title(summary),
        command,
        opening=whole.opening,
        report=replace(whole, opening=Opening()),
        telling=lambda found: telling(Estimate(**found.raw)),
        ratio_text=lambda found: ratio_text(Estimate(**found.raw)),
    )
