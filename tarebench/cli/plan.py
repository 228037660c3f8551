"""The command `plan`: an experiment's cost and its chance of a verdict."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from pathlib import Path

from pydantic import ValidationError

from tarebench.cli.options import add_arms, add_overrides, number
from tarebench.cli.reporting import add_outputs, check_outputs, present
from tarebench.config import compose
from tarebench.core.errors import InputError
from tarebench.planning.assumptions import Assumptions
from tarebench.studies import STUDIES

_TEXTS = {"pilot": "RUN_OR_FILE", "pilot_model": "MODEL", "trajectories": "PATH"}


def arguments(parser: ArgumentParser) -> None:
    add_overrides(parser)
    add_arms(parser)
    add_outputs(parser)
    group = parser.add_argument_group(
        "assumptions", "Write a share as 0.2 or 20%, and a negative one as --change=-2%."
    )
    for name, field in Assumptions.model_fields.items():
        group.add_argument(
            _option(name),
            default=SUPPRESS,
            type=str if name in _TEXTS else number,
            metavar=_TEXTS.get(name, "N"),
            help=f"{field.description}" + ("" if name in _TEXTS else f" (default: {_default(name)})"),
        )


def main(args: Namespace) -> int:
    check_outputs(args, [Path(getattr(args, name)) for name in ("pilot", "trajectories") if name in args])
    stated = {name: value for name, value in vars(args).items() if name in Assumptions.model_fields}
    try:
        assumed = Assumptions.model_validate(stated)
    except ValidationError as error:
        name, problem = str(error.errors()[0]["loc"][0]), error.errors()[0]["msg"]
        hint = " Write a share as 0.2 or 20%." if name in ("saving", "change", "power", "solve_rate") else ""
        raise InputError(f"{_option(name)}: {problem}.{hint}") from None
    overrides = (*args.overrides, *args.arm)
    config = compose(overrides, args.config_dir)
    # A file may be sent to others, so only the terminal gets a command with this machine's paths.
    if not (args.markdown or args.html):
        config = config.model_copy(update={"overrides": overrides})
    report = STUDIES.build(config.study, "study").plan(config, assumed)
    present(args, report.data, report.view)
    return 0


def _default(name: str) -> str:
    varies = name.endswith("_tokens") or name in ("turns", "task_sd", "run_sd")
    return "by agent and tasks" if varies else str(Assumptions.model_fields[name].default)


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"
