from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from rich.console import RenderableType
from rich.pretty import Pretty
from rich.text import Text

from tarebench.analysis import render, summarize
from tarebench.cli.options import add_json
from tarebench.cli.output import complain, show
from tarebench.core.errors import InputError
from tarebench.core.models import Json
from tarebench.publish.results import read_document
from tarebench.store import Run
from tarebench.studies import STUDIES
from tarebench.studies.offline import Offline


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="a run's folder")
    add_json(parser)


def main(args: Namespace) -> int:
    kind, data, view = _judge(Run(args.run))
    show(data, view, as_json=args.json)
    # A published folder holds only the files that were hashed, and its page is the site's.
    if not (args.run / "publication.json").exists():
        write_page(args.run, kind, data)
    return 0


def _judge(run: Run) -> tuple[str, Json, RenderableType]:
    spec = read_document(run.path / "manifest.json").get("study") if run.exists else None
    if spec is None:
        summary = summarize(run)
        return "benchmark", summary.to_dict(), render(summary, full=True)
    study = STUDIES.build(spec, "study")
    data = study.recompute(run.path)
    if isinstance(study, Offline):
        return study.kind, data, study.render(data)
    return study.kind, data, Text(data["verdict"]) if "verdict" in data else Pretty(data)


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
