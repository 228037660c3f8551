"""The `replay` command."""

from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path

from pydantic import BaseModel, Field

from tarebench.cli.options import add_prices, expanded
from tarebench.cli.reporting import add_outputs, check_outputs, present
from tarebench.core.errors import InputError, suggest
from tarebench.core.installed import shipped, user_folders
from tarebench.core.kinds import Spec
from tarebench.core.models import read_yaml
from tarebench.core.prices import Catalog
from tarebench.importers.trajectories import Skipped
from tarebench.studies.estimates.replay import recorded, replay, summarize
from tarebench.studies.estimates.replay_report import render
from tarebench.studies.estimates.replayer import Replayer

_CUTTERS = ("truncate", "compact", "mask", "digest", "distil")


class _Arm(BaseModel):
    interventions: list[Spec] = Field(min_length=1)


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="logs of Claude Code, Harbor (ATIF), mini-swe-agent, SWE-agent or τ-bench, or a run's folder",
    )
    parser.add_argument(
        "--arm",
        action="append",
        metavar="NAME",
        help=f"one of {', '.join(_CUTTERS)} (default: all), an arm in conf/arm or a YAML file; repeatable",
    )
    parser.add_argument("--model", help="price every request as this (default: as recorded, or else sonnet)")
    add_prices(parser)
    add_outputs(parser)


def main(args: Namespace) -> int:
    confs, paths = user_folders(args.config_dir), [expanded(path) for path in args.paths]
    check_outputs(args, paths)
    catalog, day, skipped = Catalog.load(confs), args.date or datetime.now(UTC).date(), Skipped()
    usual = [name for name in _CUTTERS if name != "distil" or find_spec("distil")]
    arms = dict(_arm(name, confs) for name in args.arm or usual)
    replayer = Replayer(arms, catalog, day, catalog.resolve(args.model or "sonnet"), bool(args.model))
    rows = list(replay(paths, replayer, skipped))
    summary = summarize(rows, list(arms), day, skipped, recorded(paths, rows, catalog))
    summary["warnings"] = []
    if not args.arm and "distil" not in arms:
        summary["warnings"].append('To replay distil too, run in your clone: pip install ".[distil]"')
    present(args, summary, render(summary))
    return 0


def _arm(name: str, confs: tuple[Path, ...]) -> tuple[str, list[Spec]]:
    if name in _CUTTERS:
        return name, [{"kind": name}]
    known = {file.stem: file for conf in (shipped("conf"), *confs) for file in conf.glob("arm/*.yaml")}
    file = known.get(name, Path(name))
    if not file.is_file():
        raise InputError(f"--arm: there is no arm or file {name!r}. {suggest(name, {*_CUTTERS, *known})}")
    return file.stem, read_yaml(_Arm, file).interventions
