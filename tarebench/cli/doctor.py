from argparse import ArgumentParser, Namespace

from rich.console import Group
from rich.table import Table
from rich.text import Text

from tarebench.cli.options import add_json, add_overrides
from tarebench.cli.output import show
from tarebench.config import compose
from tarebench.core.text import readable
from tarebench.doctor import examine

_STYLES = {"ok": "green", "note": "yellow", "missing": "bold red"}


def arguments(parser: ArgumentParser) -> None:
    add_overrides(parser, "+experiment=NAME and the overrides of its run, to check just what that needs")
    add_json(parser)


def main(args: Namespace) -> int:
    named = any(override.lstrip("+").startswith("experiment=") for override in args.overrides)
    overrides = args.overrides if named else [*args.overrides, "name=doctor"]
    config = compose(overrides, args.config_dir, needs_experiment=False)
    findings = examine(config, named=named)
    ready = all(finding.status != "missing" for finding in findings)
    table = Table.grid(padding=(0, 2))
    for wraps in (False, False, True):
        table.add_column(no_wrap=not wraps, overflow="fold")
    for one in findings:
        text = one.detail + (f"\nFix: {one.fix}" if one.fix else "")
        table.add_row(Text(one.status, _STYLES[one.status]), one.check, Text(readable(text)))
    verdict = f"Nothing that {config.name} needs is missing." if ready else f"{config.name} cannot run yet."
    data = {
        "schema": 1,
        "experiment": config.name if named else None,
        "ready": ready,
        "checks": [finding.model_dump() for finding in findings],
    }
    last = verdict if named else "Add +experiment=NAME to check what one experiment needs."
    show(data, Group(table, Text(f"\n{last}")), as_json=args.json)
    return int(not ready)
