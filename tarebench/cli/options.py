"""Arguments that several commands take."""

import os
from argparse import ArgumentParser, ArgumentTypeError
from contextlib import suppress
from datetime import date
from pathlib import Path

from tarebench.core.errors import InputError

_OVERRIDES = (
    "+experiment=NAME, then any of: out, provider, provider.base_url, sandbox, engine, workers, repeats, "
    "seed, budget_usd, suite.limit, suite.path, or another key of the config"
)


def add_overrides(parser: ArgumentParser, described: str = _OVERRIDES) -> None:
    parser.add_argument("overrides", nargs="*", default=[], metavar="KEY=VALUE", help=described)
    add_config_dir(parser)


def add_arms(parser: ArgumentParser) -> None:
    """The words in `args.arm` go to `compose` with the overrides."""
    parser.add_argument(
        "--arm",
        action="append",
        default=[],
        type="--arm={}".format,
        metavar="NAME",
        help="compare this arm, from conf/arm or the experiment, with the control; repeat it for more",
    )


def add_config_dir(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--config-dir", type=_folder, metavar="DIR", help="your own conf folder (default: ./conf)"
    )


def _folder(text: str) -> Path:
    """A quoted `~` reaches here as it is."""
    return Path(os.path.expanduser(text))  # noqa: PTH111, it leaves an unknown user's name alone


def add_prices(parser: ArgumentParser) -> None:
    parser.add_argument("--date", type=day, metavar="YYYY-MM-DD", help="whose prices (default: today's)")
    add_config_dir(parser)


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"write the day as 2026-10-03, not {text!r}") from None


def number(text: str) -> float:
    """Also as a percentage."""
    return float(text.strip().removesuffix("%")) / (100 if "%" in text else 1)


def share(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (value := number(text.replace(",", "."))) <= 1:
            return value
    raise ArgumentTypeError(f"write a share from 0 to 1, such as 0.05 or 5%, not {text!r}")


def port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 65536):
        raise ArgumentTypeError("write a port from 0 to 65535")
    return int(text)


def expanded(path: str | Path) -> Path:
    try:
        return Path(path).expanduser()
    except RuntimeError:
        raise InputError(f"There is no home folder for {path}.") from None
