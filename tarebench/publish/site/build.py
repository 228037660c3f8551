"""The whole site, from a folder of published results and the locks beside it."""

import re
import shlex
from pathlib import Path

from tarebench.analysis import Summary
from tarebench.core.errors import InputError
from tarebench.core.ladder import RUNGS, reaches
from tarebench.core.models import Json, validate
from tarebench.publish import results as published
from tarebench.publish.downloads import TASKS, served_name
from tarebench.publish.results import PublishedResult, Registered
from tarebench.publish.site import folder, templates
from tarebench.publish.site.figures import PageError
from tarebench.publish.site.pages import Page, rung_of
from tarebench.publish.site.terms import describe
from tarebench.publish.site.tools import add_tools
from tarebench.publish.site.trials import as_csv, tally
from tarebench.publish.summaries import correction, under_own_rules
from tarebench.studies import STUDIES

Files = dict[str, bytes | Path]


def build(results: Path, out: Path, source: str = "") -> list[str]:
    """Write the site, and return its pages. Nothing is written unless every page renders.

    `source` is the address from which readers can clone tarebench.
    """
    if source and not re.fullmatch(r"https?://[^\s@]+", source):
        raise InputError("--source: give an address that starts with https://, with no space or password.")
    found, locks = published.load(results), published.prereg(results)
    if out.resolve().is_relative_to(results.resolve()):
        raise InputError(f"{out} is inside the results. Choose another folder with --out DIR.")
    registered = published.registered(locks, found)
    files: Files = {}
    pages = [_page(result, registered, locks, files) for result in found]
    pages.sort(key=lambda page: (-RUNGS.index(page.rung), page.tally is None))
    checks = [page for page in pages if _is_check(page)]
    site = {"results": [page for page in pages if not _is_check(page)], "checks": checks}
    tools = add_tools(results, files)
    get = {"source": source, "clone": f"git clone {shlex.quote(source)} tarebench && cd tarebench"}
    for name in ("index", "experiments", "methods", "checks"):
        files[f"{name}.html"] = templates.render(
            f"{name}.html", root="", registered=registered, tools=tools, **site, **get
        ).encode()
    for each in registered:
        files |= {f"registered/{lock.file}.txt": locks / lock.file for lock in each.locks}
        runs = [page for page in site["results"] if page.folder.startswith(f"results/{each.experiment}/")]
        terms = describe(each.locks[-1])
        html = templates.render("registered.html", root="../", experiment=each, runs=runs, terms=terms)
        files[f"registered/{each.experiment}.html"] = html.encode()
    folder.write(out, files)
    return [name for name in files if name.endswith(".html")]


def _is_check(page: Page) -> bool:
    """The rows decide too, so that a simulated agent cannot pass for a result by a flag left unset."""
    assert page.publication
    return page.publication.harness_check or (page.rung == "simulated" and page.tally is not None)


def _page(result: PublishedResult, registered: list[Registered], prereg: Path, files: Files) -> Page:
    publication, place = result.publication, f"results/{result.name}/"
    if f"{place}index.html" in files:
        raise PageError(f"{result.path} is a second copy of {result.name}. Remove one.")
    locks = next((each.locks for each in registered if result in each.results), ())
    downloads = _downloads(result) | {served_name(lock.file): prereg / lock.file for lock in locks}
    study = STUDIES.build(result.manifest.get("study") or {"kind": publication.study}, result.name)
    today = study.recompute(result.path)
    again = under_own_rules(result, study, today)
    _check_rung(result, again)
    trials = result.trials()
    counted = None
    if trials is not None:
        validate(Summary, result.summary, str(result.path / "summary.json"))
        counted = tally(trials, result.summary, result.manifest)
        downloads[TASKS] = as_csv(counted["tasks"])
    page = Page(
        templates.for_study(publication.study),
        publication.title,
        result.summary,
        result.evidence,
        result.manifest,
        counted,
        tuple(sorted(downloads)),
        publication.rerun,
        publication,
        locks,
        place,
        correction(again, today),
    )
    files |= {place + name: content for name, content in downloads.items()}
    files[page.href] = page.render().encode()
    return page


def _check_rung(result: PublishedResult, again: Json) -> None:
    """A page asks for the rung that its summary states, so that too is held to the rows."""
    file = result.path / "summary.json"
    if result.registered and not again.get("registered"):
        raise PageError(f"{file} says that the run was registered, but its records do not.")
    if not reaches(earned := rung_of(again), result.evidence):
        raise PageError(f"{file} asks for rung {result.evidence}, but its rows reach only {earned}.")


def _downloads(result: PublishedResult) -> Files:
    """Byte for byte, so that their hashes hold."""
    found: Files = {}
    for name in ("publication.json", *result.publication.files):
        path = result.path / name
        if path.resolve().parent != result.path.resolve() or not path.is_file():
            raise PageError(f"{result.path} has no file {name!r} of its own. Run `tarebench verify`.")
        found[served_name(path.name)] = path
    return found
