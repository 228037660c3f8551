"""The page of one result: on the site, in a run's folder, or from any summary."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from markupsafe import Markup

from tarebench.analysis import Summary
from tarebench.analysis.table import tidy
from tarebench.analysis.trial_rows import TrialRows
from tarebench.core.ladder import RUNGS, Rung
from tarebench.core.lock import Lock
from tarebench.core.models import Json
from tarebench.publish.results import Publication, read_document
from tarebench.publish.site import templates
from tarebench.publish.site.figures import Figures, FigureSource, PageError
from tarebench.publish.site.trials import tally
from tarebench.report import benchmark
from tarebench.report.document import Document
from tarebench.report.next_step import FILL_IN, origin_of
from tarebench.store import Run, invocation
from tarebench.store.invocation import Invocation


@dataclass(frozen=True)
class Page:
    """What a template knows as `page`."""

    template: str | Path
    title: str
    summary: Json
    rung: Rung
    manifest: Json = field(default_factory=dict)
    tally: Json | None = None
    files: tuple[str, ...] = ()
    """What lies beside the page."""
    rerun: str = ""
    publication: Publication | None = None
    locks: tuple[Lock, ...] = ()
    folder: str = ""
    """On the site, with a closing slash."""
    correction: str = ""
    """What today's rules change in a verdict that older ones gave."""

    @property
    def href(self) -> str:
        return f"{self.folder}index.html"

    @property
    def hypothesis(self) -> str:
        experiment = self.manifest.get("experiment")
        return str((experiment if isinstance(experiment, dict) else self.manifest).get("hypothesis", ""))

    @property
    def embedded(self) -> str:
        return json.dumps(self.summary, indent=1)

    def needs(self, rung: Rung) -> str:
        """For another page that makes a claim about this one's figures."""
        return self._figures(self.summary, "summary.json").needs(rung)

    def _figures(self, data: Json, file: str) -> Figures:
        return Figures(data, FigureSource(self.rung, self.folder + file))

    def _context(self) -> dict[str, Any]:
        return {
            "page": self,
            "root": "../" * self.folder.count("/") if self.publication else None,
            "s": self._figures(self.summary, "summary.json"),
            "manifest": self._figures(self.manifest, "manifest.json"),
            "rows": self.tally and self._figures(self.tally, "rows"),
        }

    def render(self, **extra: Any) -> str:
        return templates.render(self.template, **self._context() | extra)

    def quote(self, block: str, root: str = "") -> Markup:
        """One of its blocks, for another page. Users' templates pass `root`, which nothing needs."""
        return templates.block(str(self.template), block, **self._context())


def rung_of(summary: Json) -> Rung:
    if summary.get("evidence") not in RUNGS:
        raise PageError(f"A page's summary needs `evidence`, one of: {', '.join(RUNGS)}.")
    rung: Rung = summary["evidence"]
    return rung


def render_page(template: str | Path, summary: Json, title: str, rerun: str = "", **extra: Any) -> str:
    """One self-contained page. `template` is a name under site/ or a path; `extra` reaches it by name."""
    return Page(template, title, summary, rung_of(summary), rerun=rerun).render(**extra)


def document_page(report: Document) -> str:
    body = Document(sections=report.sections, notes=report.notes)
    return templates.render("document.html", report=report, body=body, root=None)


def write_report(folder: Path, study: str, summary: Json) -> Path:
    """Write report.html into a run's folder."""
    Run(folder).write("report.html", run_page(folder, study, summary).encode())
    return folder / "report.html"


def run_page(folder: Path, study: str, summary: Json, *, beside: bool = True) -> str:
    """A page that will lie `beside` the run's files links to them."""
    run, path = Run(folder), folder / "manifest.json"
    manifest = read_document(path) if run.exists else {}
    trials = tidy(TrialRows(run).frame(run.manifest)) if study == "benchmark" else None
    files = {file.name for file in folder.glob("[!.]*.json*")} - {"summary.json", invocation.FILE}
    page = Page(
        templates.for_study(study),
        summary.get("experiment") or study,
        summary,
        rung_of(summary),
        manifest,
        None if trials is None else tally(trials, summary, manifest),
        tuple(sorted(files)) if beside else (),
        _again(folder, manifest),
    )
    if study != "benchmark":
        return page.render()
    report = benchmark.document(Summary.model_validate(summary), origin=origin_of(_home(folder), shared=True))
    return page.render(reports=templates.REPORTS | {"benchmark": lambda _: report})


def _home(folder: Path) -> Path:
    """Where the run was made, unless it has been moved. So a copy's page is the same as the original's."""
    found = Invocation.read(folder)
    return found.folder if found and Invocation.read(found.folder) == found else folder


def _again(folder: Path, manifest: Json) -> str:
    """The command that finds the run in its folder, and so pays for no finished trial again."""
    found = Invocation.recorded(folder, manifest.get("rerun", ""))
    if not found:
        return str(manifest.get("rerun", ""))
    command = found.command(_home(folder), shared=True)
    hint = f"\n# Run it {FILL_IN}. Or, in the run's folder: tarebench report ."
    return command + (hint if invocation.has_blanks(command) else "")
