"""The command `run`: run an experiment, or resume it."""

from argparse import ArgumentParser, Namespace
from functools import partial

from tarebench.cli.options import add_arms, add_overrides
from tarebench.cli.output import complain
from tarebench.cli.reporting import add_outputs, check_outputs, present
from tarebench.cli.require import add_require, check_possible, exit_code
from tarebench.config import compose
from tarebench.core.config import Config
from tarebench.core.errors import InputError
from tarebench.core.models import Json
from tarebench.core.privacy import BLANK, printable_command
from tarebench.core.text import count
from tarebench.store import Run
from tarebench.store.invocation import Invocation
from tarebench.studies import STUDIES
from tarebench.studies.base import Study
from tarebench.studies.benchmark import Benchmark
from tarebench.studies.paid import PaidStudy


def arguments(parser: ArgumentParser) -> None:
    add_overrides(parser)
    add_arms(parser)
    parser.add_argument("--exploratory", action="store_true", help="the same as exploratory=true")
    add_outputs(parser)
    add_require(parser)


def main(args: Namespace) -> int:
    overrides = (*args.overrides, *args.arm, *(["exploratory=true"] if args.exploratory else []))
    config = compose(overrides, args.config_dir).model_copy(update={"overrides": overrides})
    if blank := next((word for word in overrides if word.endswith(f"={BLANK}")), None):
        raise InputError(f"{blank}: put your own value in place of the dots.")
    check_outputs(args, [config.folder])
    study = STUDIES.build(config.study, "study")
    if config.retry_dropped and not isinstance(study, Benchmark):
        raise InputError(f"retry_dropped is for a benchmark's blocks, and the study {study.kind!r} has none.")
    if args.require:
        _check_requirements(args, study, config)
    resume, code = printable_command(args.argv), 0
    try:
        report = study.run(config)
        if not isinstance(study, PaidStudy) and Run(config.folder).exists:
            Invocation.of(config).save()
        from tarebench.cli.report import page_of, save_page  # Slow to import, so not before the trials.

        said = save_page(config.folder, study.kind, report.data)
        view = report.view
        if args.markdown and isinstance(study, Benchmark):
            view = study.render_run(config.folder, report.data, shared=True)
        present(args, report.data, view, partial(page_of, config.folder, study.kind, report.data))
        complain(said)
        if isinstance(study, Benchmark) and report.data["complete"] and report.data["dropped"]:
            _offer_retry(len(report.data["dropped"]), args.argv)
        stopped = report.stopped
        if stopped and isinstance(study, Benchmark):
            resume = _with_budget(args.argv, config, report.data)
        code = exit_code(args, report.data)
    except KeyboardInterrupt:
        stopped = "interrupted"
    if stopped:
        complain(f"\nStopped: {stopped.rstrip('.')}.\nFinished trials are kept. To resume:")
        complain(f"  {resume}")
        return 1
    complain(f"The rows and summary.json are in {config.folder}")
    if config.next and config.simulated:
        complain(f"\n{config.next.rstrip()}")
    return code


def _check_requirements(args: Namespace, study: Study, config: Config) -> None:
    if not isinstance(study, Benchmark):
        check_possible(args, None, gates=False)
        return
    experiment = study.setup(config).experiment
    design = experiment.analysis
    check_possible(args, [pair.arm for pair in design.primary(experiment.arms)], gates=bool(design.gates))


def _with_budget(argv: list[str], config: Config, data: Json) -> str:
    """The command as it was typed, with a budget that covers the rest if that is what stopped the run."""
    from tarebench.analysis import Summary
    from tarebench.report.next_step import origin_of, raised_budget

    origin = origin_of(config.folder, shared=False)
    raised = raised_budget(Summary.model_validate(data), origin) if origin else []
    words = [word for word in argv if not (raised and word.lstrip("+").startswith("budget_usd="))]
    return printable_command([*words, *raised])


def _offer_retry(blocks: int, argv: list[str]) -> None:
    words = [word for word in argv if not word.lstrip("+").startswith("retry_dropped=")]
    complain(f"\nThe run dropped {count(blocks, 'block')}. To try again, with earlier attempts still billed:")
    complain(f"  {printable_command([*words, 'retry_dropped=true'])}")
