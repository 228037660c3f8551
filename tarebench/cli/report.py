"""The command `report`: the verdict on a run, and its report.html."""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from functools import partial
from pathlib import Path

from tarebench.cli.output import complain, explain
from tarebench.cli.reporting import add_outputs, check_outputs, present
from tarebench.cli.require import add_require, check_summary, exit_code
from tarebench.core.errors import InputError
from tarebench.core.models import Json
from tarebench.publish.checkin import study_of


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="a run's folder")
    add_outputs(parser)
    add_require(parser)


def main(args: Namespace) -> int:
    check_outputs(args, [args.run])
    study = study_of(args.run)
    data = study.recompute(args.run)
    check_summary(args, data)
    # A published folder holds only the files that were hashed, and its page is the site's.
    said = None if (args.run / "publication.json").exists() else save_page(args.run, study.kind, data)
    view = study.render_run(args.run, data, shared=args.markdown)
    present(args, data, view, partial(page_of, args.run, study.kind, data))
    if said:
        complain(said)
    return exit_code(args, data)


def page_of(folder: Path, study: str, summary: Json) -> str:
    from tarebench.publish.site.pages import run_page  # Slow to import.

    return run_page(folder, study, summary, beside=False)


def write_page(folder: Path, study: str, summary: Json) -> None:
    complain(save_page(folder, study, summary))


def save_page(folder: Path, study: str, summary: Json) -> str:
    """What to tell the user. The verdict may have been paid for, so no failure here changes the outcome."""
    try:
        from tarebench.publish.site import write_report

        return f"\nThe page is {write_report(folder, study, summary)}"
    except Exception as error:
        why = str(error) if isinstance(error, InputError) else repr(error)
        if isinstance(error, OSError):
            why = explain(error, "copy the run's folder and report on the copy")
        # Better no page than that of an earlier, shorter run.
        with suppress(OSError):
            (folder / "report.html").unlink()
        return f"\nwarning: report.html was not written, though the verdict stands: {why}"
