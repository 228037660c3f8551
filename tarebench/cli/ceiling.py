"""The command `ceiling`: the most that routing and output cutting could save."""

from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime

from tarebench.cli.options import add_prices, expanded, share
from tarebench.cli.reporting import add_outputs, check_outputs, present
from tarebench.core.errors import InputError
from tarebench.core.installed import user_folders
from tarebench.core.prices import Catalog
from tarebench.importers.trajectories import Skipped
from tarebench.studies.estimates.ceiling import Factors, from_calls, from_prices, price_gap
from tarebench.studies.estimates.ceiling_report import render
from tarebench.studies.estimates.spend import omissions, read_spend, require_calls

_FACTORS = {
    "subagent_share": "subagents' share of the bill",
    "price_gap": "how much less the cheaper model charges",
    "routable_share": "the share of subagents' bill that can move",
    "cutting": "the share of the bill that output cutting removes",
}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "given",
        nargs="*",
        default=[],
        metavar="MODEL|PATH",
        help="two models, the dearer first; or an agent's own logs or a run's folder, to measure",
    )
    parser.add_argument("--to", metavar="MODEL", help="where measured subagents would go (default: haiku)")
    parser.add_argument("--arm", metavar="NAME", help="measure only this arm of a run")
    factors = parser.add_argument_group("stated factors, each as 0.4 or 40%")
    for name, meaning in _FACTORS.items():
        factors.add_argument(f"--{name.replace('_', '-')}", type=share, metavar="SHARE", help=meaning)
    add_prices(parser)
    add_outputs(parser)


def main(args: Namespace) -> int:
    catalog = Catalog.load(user_folders(args.config_dir))
    stated = Factors(**{name: vars(args)[name] for name in _FACTORS})
    paths = [expanded(text) for text in args.given if not catalog.find(text)]
    check_outputs(args, paths)
    models = [text for text in args.given if catalog.find(text)] + ([args.to] if args.to else [])
    if len(args.given) == 2 and not any(path.exists() or len(path.parts) > 1 for path in paths):
        paths, models = [], [*args.given, *models[2 - len(paths) :]]
    if paths and len(models) <= 1:
        if args.date:
            raise InputError("--date is for two models. Recorded calls get the prices of their own day.")
        skipped = Skipped()
        if len(paths) > 1:
            require_calls(paths)
        calls = (each for each in read_spend(paths, catalog, skipped) if args.arm in (None, each.arm))
        data = from_calls(calls, catalog.resolve(models[0] if models else "haiku"), stated)
        if not data["calls"]:
            raise InputError(
                f"No call{f' of the arm {args.arm!r}' if args.arm else ''} was found. Give Claude Code's "
                "transcripts, as in ~/.claude/projects, ATIF or mini-swe-agent files, "
                "or a folder that holds a calls.jsonl. " + "".join(omissions({}, skipped))
            )
        data["skipped"] = dict(skipped)
    elif not paths and not args.arm and (len(models) == 2 or (stated.stated() and not models)):
        day = args.date or datetime.now(UTC).date()
        data = from_prices(price_gap(catalog, models[0], models[1], day) if models else None, stated)
    else:
        raise InputError(
            "Give two models, stated factors or recorded calls:\n"
            "  tarebench ceiling opus haiku\n"
            "  tarebench ceiling --subagent-share 40% --price-gap 75% --routable-share 50%\n"
            "  tarebench ceiling ~/.claude/projects --to haiku"
        )
    present(args, data, render(data))
    return 0
