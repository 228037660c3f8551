"""The command `doctor`: check this machine."""

from argparse import ArgumentParser, Namespace

from tarebench.cli.options import add_json, add_overrides
from tarebench.cli.output import show
from tarebench.config import compose
from tarebench.doctor import examine
from tarebench.report.document import Document, Section


def arguments(parser: ArgumentParser) -> None:
    add_overrides(parser, "+experiment=NAME and the overrides of its run, to check just what that needs")
    add_json(parser)


def main(args: Namespace) -> int:
    named = any(override.lstrip("+").startswith("experiment=") for override in args.overrides)
    overrides = args.overrides if named else [*args.overrides, "name=doctor"]
    config = compose(overrides, args.config_dir, needs_experiment=False)
    findings = examine(config, named=named)
    ready = all(finding.status != "missing" for finding in findings)
    rows = [
        [one.status, one.check, one.detail + (f"\nFix: {one.fix}" if one.fix else "")] for one in findings
    ]
    verdict = f"Nothing that {config.name} needs is missing." if ready else f"{config.name} cannot run yet."
    data = {
        "schema": 1,
        "experiment": config.name if named else None,
        "ready": ready,
        "checks": [finding.model_dump() for finding in findings],
    }
    last = verdict if named else "Add +experiment=NAME to check what one experiment needs."
    show(data, Document(sections=[Section("checks", rows=rows, labels=3)], verdict=last), as_json=args.json)
    return int(not ready)
