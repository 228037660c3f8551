"""Checking published results against their rows, their prices, their locks and the pages that cite them."""

import logging
import os
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from tarebench.core.errors import InputError
from tarebench.core.installed import user_folders
from tarebench.core.models import Json, validate
from tarebench.core.prices import Catalog, Model
from tarebench.publish import downloads, figures
from tarebench.publish.checkin import altered, leaks, study_of
from tarebench.publish.compare import close, mismatches
from tarebench.publish.evidence.check import check_evidence, check_studies
from tarebench.publish.evidence.files import FileSources
from tarebench.publish.evidence.studies import is_study
from tarebench.publish.findings import Findings
from tarebench.publish.results import PublishedResult, folders
from tarebench.publish.summaries import check_summary
from tarebench.publish.verify_coupling import wrongly_shared
from tarebench.publish.verify_locks import check_kept, check_locks
from tarebench.store import Run
from tarebench.studies import offline

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Rerun:
    sample: int | None = None
    """Cells of each study. By default, all."""
    seed: int = 0


def verify(
    results: Path,
    only: Sequence[Path] = (),
    rerun: Rerun | None = None,
    conf: Path | None = None,
    sources: FileSources | None = None,
) -> Findings:
    """The README, docs/, conf/ and evidence/ are beside `results`. With `only`, the pages are left out."""
    found, loaded = Findings(), []
    sources = sources or FileSources()
    check_studies(list(filter(is_study, only)), results, sources, found)
    paths = [path for path in only if not is_study(path)] if only else folders(results)
    for path in paths[:] if only else ():
        with found.reading(path):
            if downloads.is_download(result := PublishedResult.at(path)):
                paths.remove(path)
                _check_download(result, rerun, conf, found)
    if only and not paths:
        return found
    for path in () if only else (*results.glob("publication.json"), *results.glob("*/publication.json")):
        found.fail(path.parent, "it was not checked. Give --results the folder that holds EXPERIMENT/RUN")
    root = Path(os.path.relpath(results.resolve().parent))
    conf = conf or root / "conf"
    catalog = Catalog.load(user_folders(conf) if conf.is_dir() else ())
    for path in paths:
        with found.reading(path):
            result = PublishedResult.at(path)
            loaded.append(result)
            _check_place(result, found)
            _check_result(result, catalog, rerun, found)
    check_locks(root, conf / "prereg", loaded, found)
    if not only:
        check_kept(results, found)
        _check_pages(root, loaded, found)
        check_evidence(root, results, sources, found)
    return found


def _check_result(
    result: PublishedResult,
    catalog: Catalog,
    rerun: Rerun | None,
    found: Findings,
    *,
    own_prices: bool = True,
) -> None:
    found.checked["result"] += 1
    _check_files(result, found)
    check_summary(result, found)
    if (result.path / "calls.jsonl").exists():
        _check_prices(result, catalog, found, own_prices)
        found.fail_all(result.path / "calls.jsonl", wrongly_shared(result))
    if rerun:
        _repeat(result, rerun, found)


def _check_download(saved: PublishedResult, rerun: Rerun | None, conf: Path | None, found: Findings) -> None:
    """Its own files are checked as in the repository. Whatever else its folder holds is not read."""
    own = Findings(found.checked)
    with TemporaryDirectory() as scratch:
        root = Path(scratch)
        if not (path := downloads.restore(saved, root, found)):
            return
        with own.reading(path):
            result, catalog = PublishedResult.at(path), Catalog.load(user_folders(conf) if conf else ())
            _check_result(result, catalog, rerun, own, own_prices=bool(conf))
            if result.registered:
                check_locks(root, root / "conf" / "prereg", [result], own)

    def as_saved(lines: list[str]) -> list[str]:
        places = re.compile(f"{re.escape(str(path))}|{re.escape(str(root / 'conf' / 'prereg'))}")
        return [places.sub(lambda _: str(saved.path), line) for line in lines]

    found.problems += as_saved(own.problems)
    found.corrections += as_saved(own.corrections)
    found.notes += [f"{saved.path} is a copy of {saved.name}, so only its published files were read."]
    found.notes += as_saved(own.notes)


def _check_place(result: PublishedResult, found: Findings) -> None:
    publication, place = result.publication, result.path / "publication.json"
    if result.path.resolve().parts[-2:] != (publication.experiment, publication.run):
        found.fail(place, f"it belongs in the folder {result.name}")
    later = publication.superseded_by
    if (publication.status == "superseded") != bool(later and (result.path.parent / later).is_dir()):
        found.fail(place, "a superseded result, and no other, names the run that takes its place")


def _check_files(result: PublishedResult, found: Findings) -> None:
    publication, place = result.publication, result.path / "publication.json"
    for path, problem in altered(result):
        found.fail(path, problem)
    found.checked["file"] += len(publication.files)
    for line, what in leaks(result.path):
        found.fail(result.path / line, f"it shows {what}")
    if result.summary.get("imported") and not publication.imported:
        found.fail(place, "the rows are imported, and nobody is credited")
    if publication.imported and result.registered:
        found.fail(place, "imported rows never count as registered")


def _check_prices(result: PublishedResult, listed: Catalog, found: Findings, own_prices: bool) -> None:
    """Each call must follow from the run's stored prices, and those from its publisher's lists of that day.

    A reader has only their own lists, so without `own_prices` a difference from those is a remark.
    """
    stored = validate(Catalog, result.manifest.get("prices"), f"{result.path / 'manifest.json'}: prices")
    used: set[tuple[str, date]] = set()

    def mispriced() -> Iterator[str]:
        for call in Run(result.path).calls():
            day = call.price_day
            found.checked["call"] += 1
            if unknown := [charge.model for charge in call.charges if charge.model not in stored.models]:
                yield f"call {call.id}: manifest.json has no price for {unknown[0]}"
                continue
            other = any(charge.model != stored.find(call.sent_model) for charge in call.charges)
            if other and call.cost_usd is None and not call.known_usd:
                continue  # The model that was served had no price until the run was resumed.
            used.update((charge.model, day) for charge in call.charges)
            cost = sum(charge.dollars(stored, day) for charge in call.charges)
            for name in ("known_usd", *(("cost_usd", "upper_usd") if call.cost_usd is not None else ())):
                if not close(getattr(call, name), cost):
                    models = ", ".join(sorted({charge.model for charge in call.charges}))
                    yield (
                        f"call {call.id}: {name} is {getattr(call, name):.8g}, but its tokens cost "
                        f"{cost:.8g} at manifest.json's prices of {models}"
                    )
                    break

    found.fail_all(result.path / "calls.jsonl", mispriced())
    for name, day in sorted(used):
        if stored.models[name].origin:
            note = _catalogue_change(name, day, stored.models[name], listed)
            found.notes += [note] if note and note not in found.notes else []
        elif name not in listed.models or listed.models[name].origin:
            found.notes.append(f"conf/prices does not list {name}, so its stored price was taken on trust.")
        elif result.publication.status != "superseded":
            then, now = (
                {"prices": {name: catalog.models[name].price(day).model_dump(exclude={"since"})}}
                for catalog in (stored, listed)
            )
            differences = mismatches(then, now, f"on {day} conf/prices has")
            if own_prices:
                found.fail_all(result.path / "manifest.json", differences)
            else:
                found.notes += [
                    f"NOT CHECKED against its publisher's prices: {each}." for each in differences
                ]


def _catalogue_change(name: str, day: date, stored: Model, listed: Catalog) -> str | None:
    """The catalogue is not ours, and corrects its past prices, so a difference fails no result."""
    known = listed.find(name)
    if not known or min(price.since for price in listed.models[known].prices) > day:
        return f"{name} has no price today, so its stored one, from {stored.origin}, was taken on trust."
    today = listed.models[known]
    then, now = (model.price(day).model_dump(exclude={"since"}) for model in (stored, today))
    changes = "; ".join(mismatches(then, now, f"{today.origin or 'conf/prices'} now has"))
    return f"The stored price of {name}, from {stored.origin}, differs: {changes}." if changes else None


def _repeat(result: PublishedResult, rerun: Rerun, found: Findings) -> None:
    study = study_of(result.path)
    if not isinstance(study, offline.Offline):
        return
    manifest, rows = offline.read(result.path)
    if rerun.sample and rerun.sample < len(rows):
        rows = random.Random(rerun.seed).sample(rows, rerun.sample)
    before = len(found.problems)
    for number, row in enumerate(rows, 1):
        log.info("Repeating %s, %d of %d: %r", result.name, number, len(rows), row.cell)
        try:
            again = study.row(row.cell, manifest.seed).model_dump(mode="json")["figures"]
        except InputError as error:
            found.notes.append(f"{result.name} was not repeated: {error}")
            break
        found.checked["repeated cell"] += 1
        found.fail_all(
            f"{result.path / 'rows.jsonl'}, cell {row.cell}", mismatches(row.figures, again, "a rerun gives")
        )
    if len(found.problems) > before and manifest.versions != study.versions():
        found.notes.append(f"{result.name} was made with {manifest.versions}; here it is {study.versions()}.")


def _check_pages(root: Path, results: list[PublishedResult], found: Findings) -> None:
    summaries: dict[Path, Json] = {}
    for result in results:
        with found.reading(result.path):
            summaries[(result.path / "summary.json").resolve()] = result.summary
    for page in figures.pages(root):
        for figure in figures.cited(page):
            found.checked["cited figure"] += 1
            with found.reading(f"{page}, line {figure.line}"):
                figures.check(figure, summaries)
