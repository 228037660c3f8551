"""Arguments that several commands take."""

from argparse import ArgumentParser
from pathlib import Path

_OVERRIDES = (
    "+experiment=NAME, then any of: out, provider, provider.base_url, sandbox, engine, workers, repeats, "
    "seed, budget_usd, suite.limit, suite.path, or another key of the config"
)


def add_overrides(parser: ArgumentParser, described: str = _OVERRIDES) -> None:
    parser.add_argument("overrides", nargs="*", default=[], metavar="KEY=VALUE", help=described)
    parser.add_argument(
        "--config-dir", type=Path, metavar="DIR", help="your own conf folder (default: ./conf)"
    )


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
