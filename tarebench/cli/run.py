"""The command `run`: run an experiment, or resume it."""

from argparse import ArgumentParser, Namespace
from functools import partial

from tarebench.cli.options import add_overrides
from tarebench.cli.output import complain
from tarebench.cli.reporting import add_outputs, check_outputs, present
from tarebench.config import compose
from tarebench.core.errors import InputError
from tarebench.core.privacy import printable_command
from tarebench.core.text import count
from tarebench.studies import STUDIES
from tarebench.studies.benchmark import Benchmark


def arguments(parser: ArgumentParser) -> None:
    add_overrides(parser)
    parser.add_argument("--exploratory", action="store_true", help="the same as exploratory=true")
    add_outputs(parser)


def main(args: Namespace) -> int:
    overrides = (*args.overrides, *(["exploratory=true"] if args.exploratory else []))
    config = compose(overrides, args.config_dir).model_copy(update={"overrides": overrides})
    check_outputs(args, [config.folder])
    study = STUDIES.build(config.study, "study")
    if config.retry_dropped and not isinstance(study, Benchmark):
        raise InputError(f"retry_dropped is for a benchmark's blocks, and the study {study.kind!r} has none.")
    try:
        report = study.run(config)
        from tarebench.cli.report import page_of, save_page  # Slow to import, so not before the trials.

        said = save_page(config.folder, study.kind, report.data)
        present(args, report.data, report.view, partial(page_of, config.folder, study.kind, report.data))
        complain(said)
        if isinstance(study, Benchmark) and report.data["complete"] and report.data["dropped"]:
            _offer_retry(len(report.data["dropped"]), args.argv)
        stopped = report.stopped
    except KeyboardInterrupt:
        stopped = "interrupted"
    if stopped:
        complain(f"\nStopped: {stopped.rstrip('.')}.\nFinished trials are kept. To resume:")
        complain(f"  {printable_command(args.argv)}")
        return 1
    complain(f"The rows and summary.json are in {config.folder}")
    if config.next and config.simulated:
        complain(f"\n{config.next.rstrip()}")
    return 0


def _offer_retry(blocks: int, argv: list[str]) -> None:
    words = [word for word in argv if not word.lstrip("+").startswith("retry_dropped=")]
    complain(f"\nThe run dropped {count(blocks, 'block')}. To try again, with earlier attempts still billed:")
    complain(f"  {printable_command([*words, 'retry_dropped=true'])}")
