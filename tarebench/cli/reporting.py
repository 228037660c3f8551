"""The forms that every report can take: brief or full, for a terminal, as JSON, Markdown or a page.

A command calls `add_outputs`, then `check_outputs` before it does any work, and `present` at the end.
"""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from pathlib import Path

from rich.console import Console, RenderableType

from tarebench.cli.options import add_json
from tarebench.cli.output import complain, show
from tarebench.core.errors import InputError
from tarebench.report.document import Document
from tarebench.report.markdown import to_markdown


def add_outputs(parser: ArgumentParser) -> None:
    add_json(parser)
    parser.add_argument("--markdown", action="store_true", help="print the result as a pull-request comment")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write the report as one page")
    parser.add_argument("--full", action="store_true", help="print the details and cross-checks too")


def check_outputs(args: Namespace, inputs: Iterable[Path] = ()) -> None:
    """`inputs` are the files and folders that the command reads, which the page must not overwrite."""
    if args.json and args.markdown:
        raise InputError("Give --json or --markdown, not both.")
    if not args.html:
        return
    page = Path(os.path.realpath(args.html))
    for given in inputs:
        path = Path(os.path.realpath(given))
        same = page == path or (page.exists() and path.exists() and page.samefile(path))
        if same or (path in page.parents and page.suffix != ".html"):
            raise InputError(f"--html would overwrite data in {given}. Name another file.")
    nearest = next(path for path in (page, *page.parents) if path.exists())
    if nearest.is_dir() == (nearest == page) or not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot write {args.html}. Give --html a file in a folder that you can write to.")


def present(
    args: Namespace, data: object, view: RenderableType, page: Callable[[], str] | None = None
) -> None:
    """`view` is the full report. `page` makes its HTML, where that is more than the view's own sections."""
    shown = view.brief() if isinstance(view, Document) and not args.full else view
    if args.markdown:
        print(to_markdown(_as_document(shown)), end="")
    else:
        show(data, shown, as_json=args.json)
    if args.html:
        from tarebench.publish.site.pages import document_page  # Slow to import.

        text = page() if page else document_page(_as_document(view))
        try:
            args.html.parent.mkdir(parents=True, exist_ok=True)
            args.html.write_text(text, encoding="utf-8")
        except OSError as error:
            raise InputError(f"Cannot write {args.html}: {error.strerror}.") from None
        complain(f"Wrote {args.html}")


def _as_document(view: RenderableType) -> Document:
    """A plug-in's study may give any view that rich can print."""
    if isinstance(view, Document):
        return view
    console = Console(color_system=None, highlight=False, markup=False, emoji=False)
    with console.capture() as printed:
        console.print(view)
    return Document(verdict=printed.get().strip())
