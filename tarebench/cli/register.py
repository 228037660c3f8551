"""The command `register`: fix a design in a lock."""

import json
import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tarebench.cli.options import add_arms, add_json, add_overrides
from tarebench.config import compose
from tarebench.core.errors import InputError
from tarebench.core.text import plain
from tarebench.prereg.git import Repository
from tarebench.prereg.register import register
from tarebench.studies import STUDIES


def arguments(parser: ArgumentParser) -> None:
    add_overrides(parser)
    add_arms(parser)
    parser.add_argument("--amend", metavar="REASON", help="add an amendment to the experiment's lock")
    parser.add_argument("--superseded-by", metavar="NAME", help="with --amend: the experiment in its place")
    add_json(parser)


def main(args: Namespace) -> int:
    config = compose([*args.overrides, *args.arm], args.config_dir)
    folder = (args.config_dir or Path("conf")) / "prereg"
    if args.superseded_by == config.name:
        raise InputError("--superseded-by names the experiment itself. Name the one in its place.")
    study = STUDIES.build(config.study, "study")
    lock, path, new = register(config, study.terms, folder, args.amend, args.superseded_by)
    lines = [f"Wrote {path}." if new else f"{path} already registers this."]
    lines += [f"  {change}" for change in lock.changes if new]
    lines += [f"Left open: {key}. {why}" for key, why in lock.left_open.items()]
    if lock.budget_usd is None:
        lines.append("It sets no budget, so a run may be given any.")
    history = Repository.of(folder)
    if not (history and history.holds("HEAD", path)):
        start = "" if history else "git init && "
        commit = f"git add {shlex.quote(str(path))} && git commit -m 'Register {lock.experiment}'"
        lines += [
            "It counts once it is committed. Push it too, so that others see when:",
            f"  {start}{commit}",
        ]
    data = {"path": str(path), **lock.model_dump(mode="json")}
    # Unwrapped, so that the command can be copied.
    print(json.dumps(data, indent=1) if args.json else "\n".join(map(plain, lines)))
    return 0
