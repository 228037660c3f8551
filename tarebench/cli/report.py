from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from tarebench.cli.options import add_json
from tarebench.cli.output import complain, show
from tarebench.core.errors import InputError
from tarebench.core.models import Json
from tarebench.publish.checkin import study_of


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="a run's folder")
    add_json(parser)


def main(args: Namespace) -> int:
    study = study_of(args.run)
    data = study.recompute(args.run)
    show(data, study.render(data), as_json=args.json)
    # A published folder holds only the files that were hashed, and its page is the site's.
    if not (args.run / "publication.json").exists():
        write_page(args.run, study.kind, data)
    return 0


def write_page(folder: Path, study: str, summary: Json) -> None:
    """The verdict is already given, and may have been paid for, so no failure here changes the outcome."""
    try:
        from tarebench.publish.site import write_report

        complain(f"\nThe page is {write_report(folder, study, summary)}")
    except Exception as error:
        why = str(error) if isinstance(error, InputError | OSError) else repr(error)
        complain(f"\nwarning: report.html was not written, though the verdict stands: {why}")
        # Better no page than that of an earlier, shorter run.
        with suppress(OSError):
            (folder / "report.html").unlink()
