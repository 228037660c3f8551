"""The command `ab`: the holdout's verdict."""

import shlex
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from tarebench.cli.options import add_json
from tarebench.cli.output import complain, show
from tarebench.cli.tables import add_format, table_format
from tarebench.core.errors import InputError
from tarebench.core.models import validate
from tarebench.holdout import analysis
from tarebench.holdout.analysis import HoldoutSummary, Settings, report
from tarebench.holdout.store import Holdout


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
    add_json(parser)
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write the report as one page")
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
    if args.sessions:
        fixed, (sessions, notes) = None, analysis.read_sessions(args.sessions, table_format(args))
    else:
        store = Holdout(args.store)
        if args.store and not store.path.is_dir():
            raise InputError(f"There is no folder {args.store}. For a table, use --sessions FILE.")
        fixed = Settings(method=store.settings.method, cap_usd=store.settings.cap_usd)
        settings, sessions, notes = fixed.model_copy(update=given), analysis.tidy(store.sessions()), []
    if args.html and args.sessions and args.html.exists() and args.html.samefile(args.sessions):
        raise InputError("--html would overwrite the sessions. Name another file.")
    if args.window and (undated := int(sessions["started_at"].isna().sum())):
        raise InputError(f"--window needs each session's started_at, and {undated:,} have none.")
    summary = analysis.analyse_sessions(sessions, settings, fixed, notes)
    show(summary.to_dict(), analysis.render(summary), as_json=args.json)
    if args.html:
        _write_page(args.html, summary, shlex.join(["tarebench", *args.argv]))
    return 0


def _write_page(path: Path, summary: HoldoutSummary, command: str) -> None:
    from tarebench.publish.site import render_page

    page = render_page(
        "ab.html", summary.to_dict(), report.title(summary), command, report=report.document(summary)
    )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    complain(f"Wrote {path}")
