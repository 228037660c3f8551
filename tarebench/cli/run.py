import shlex
from argparse import ArgumentParser, Namespace

from tarebench.cli.options import add_json, add_overrides
from tarebench.cli.output import complain, show
from tarebench.config import compose
from tarebench.studies import STUDIES


def arguments(parser: ArgumentParser) -> None:
    add_overrides(parser)
    add_json(parser)


def main(args: Namespace) -> int:
    config = compose(args.overrides, args.config_dir)
    report = STUDIES.build(config.study, "study").run(config)
    show(report.data, report.view, as_json=args.json)
    if report.stopped:
        complain(f"\nStopped: {report.stopped.rstrip('.')}.\nFinished trials are kept. To resume:")
        complain(f"  {shlex.join(['tarebench', *args.argv])}")
        return 1
    complain(f"\nThe rows and summary.json are in {config.folder}")
    if config.next and config.provider.get("kind") == "simulated":
        complain(f"\n{config.next.rstrip()}")
    return 0
