"""Putting the public part of a run into the results."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from tarebench.core.errors import InputError
from tarebench.core.models import Json, file_sha256, validate
from tarebench.core.privacy import LEAKS
from tarebench.publish.compare import mismatches
from tarebench.publish.fields import added
from tarebench.publish.results import Credit, Publication, PublishedResult, read_document
from tarebench.store import Run
from tarebench.store.rows import write_whole
from tarebench.studies import STUDIES, Study
from tarebench.studies.public import document

_LICENCE = "LICENSE.txt"


@dataclass(frozen=True)
class Labels:
    """What the publisher says of a result. None leaves the default."""

    experiment: str | None = None
    run: str | None = None
    title: str | None = None
    note: str | None = None
    rerun: str | None = None
    credit: Credit | None = None
    licence_text: bytes | None = None


def study_of(folder: Path) -> Study:
    if not Run(folder).exists:
        raise InputError(f"{folder} is not a run's folder: it has no manifest.json.")
    spec = read_document(folder / "manifest.json").get("study", {"kind": "benchmark"})
    spec = spec if isinstance(spec, dict) else {"kind": spec}
    return STUDIES.build(spec, f"{folder / 'manifest.json'}: study")


def hashes(folder: Path) -> dict[str, str]:
    found = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and name != "publication.json" and path.name != ".DS_Store":
            found[name] = file_sha256(path)
    return found


def altered(result: PublishedResult) -> Iterator[tuple[Path, str]]:
    listed, found = result.publication.files, hashes(result.path)
    for name in {**listed, **found}:
        if name not in found:
            yield result.path / name, "it is missing"
        elif name not in listed:
            yield result.path / name, "publication.json does not list it"
        elif listed[name] != found[name]:
            yield result.path / name, "it has changed: its SHA-256 is not the one in publication.json"


def leaks(folder: Path) -> Iterator[tuple[str, str]]:
    """The first line of each file that holds something private, and what that is."""
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        with path.open(encoding="utf-8", errors="replace") as file:
            lines = enumerate(file, 1)
            hits = ((n, what) for n, line in lines for what, sign in LEAKS.items() if sign.search(line))
            if hit := next(hits, None):
                yield f"{path.relative_to(folder)}, line {hit[0]}", hit[1]


def publish(source: Path, results: Path, labels: Labels, supersedes: str | None = None) -> PublishedResult:
    """The result is made aside and moved in whole, so a refusal leaves nothing behind."""
    study = study_of(source)
    with Run(source).locked(), TemporaryDirectory() as scratch:
        draft = Path(scratch)
        for name, data in study.public(source).items():
            write_whole(draft / name, data)
        summary = study_of(draft).recompute(draft)
        if problem := next(mismatches(study.recompute(source), summary, "the public rows give"), None):
            raise InputError(f"{source} cannot be published without what is private in it: {problem}.")
        if labels.credit and summary.get("registered"):
            raise InputError("Imported rows never count as registered. Publish the run where its lock is.")
        write_whole(draft / "summary.json", document(summary))
        if labels.licence_text:
            write_whole(draft / _LICENCE, labels.licence_text)
        publication = _describe(draft, study, summary, labels, results)
        _save(draft, publication)
        if leak := next(leaks(draft), None):
            place, what = leak
            raise InputError(f"Nothing was published: {place} would show {what}. Take it out of the source.")
        target = results / publication.experiment / publication.run
        if target.exists():
            raise InputError(f"{target} exists, and a result is never overwritten. Give another --name.")
        earlier = PublishedResult.at(target.parent / supersedes) if supersedes else None
        if earlier and earlier.publication.experiment != publication.experiment:
            raise InputError(f"--supersedes: {earlier.name} is not a run of {publication.experiment}.")
        hidden = target.with_name(f".{target.name}")
        shutil.rmtree(hidden, ignore_errors=True)
        hidden.mkdir(parents=True)
        for path in draft.iterdir():
            shutil.move(path, hidden / path.name)
        hidden.rename(target)
    if earlier:
        changes = {"status": "superseded", "superseded_by": publication.run}
        _save(earlier.path, earlier.publication.model_copy(update=changes))
    return PublishedResult.at(target)


def refresh(result: PublishedResult, labels: Labels) -> PublishedResult:
    """A published result's texts, and its summary by today's methods. Its rows must be as published."""
    if labels.experiment or labels.run or labels.credit:
        raise InputError(f"{result.path} is published. Only --title, --note and --rerun can change.")
    for path, problem in altered(result):
        if path.name != "summary.json":
            raise InputError(f"{path}: {problem}. Restore it.")
    texts = {name: text for name in ("title", "note", "rerun") if (text := getattr(labels, name)) is not None}
    for name, text in texts.items():
        if what := next((what for what, sign in LEAKS.items() if sign.search(text)), None):
            raise InputError(f"Nothing was changed: --{name} would show {what}.")
    study = study_of(result.path)
    summary = study.recompute(result.path)
    write_whole(result.path / "summary.json", document(summary))
    facts: Json = {"files": hashes(result.path), "added_fields": added(study.kind, summary)}
    if result.publication.status != "superseded":
        facts["status"] = derived(study, summary)["status"]
    _save(result.path, result.publication.model_copy(update=texts | facts))
    return PublishedResult.at(result.path)


def derived(study: Study, summary: Json) -> Json:
    """The fields of a publication that follow from its rows."""
    return {
        "study": study.kind,
        "harness_check": study.calls_models and summary["evidence"] == "simulated",
        "status": "complete" if summary.get("complete", True) else "stopped",
    }


def _describe(draft: Path, study: Study, summary: Json, labels: Labels, results: Path) -> Publication:
    manifest, today = read_document(draft / "manifest.json"), datetime.now(UTC).date()
    own = (
        manifest["experiment"]["name"] if isinstance(manifest["experiment"], dict) else manifest["experiment"]
    )
    experiment = labels.experiment or own
    if experiment != own and summary.get("registered"):
        raise InputError(f"A registered run keeps its lock's name, {own}. Leave out --experiment.")
    run = labels.run or str(manifest.get("created_at", today))[:10]
    rerun = manifest.get("rerun") or f"tarebench run +experiment={own}"
    if labels.credit:
        rerun = f"tarebench verify {results.resolve().name}/{experiment}/{run}"
    licence = {"licence_file": _LICENCE if labels.licence_text else None}
    fields = {
        "experiment": experiment,
        "run": run,
        "title": labels.title or experiment.replace("_", " ").capitalize(),
        "note": labels.note or "",
        "imported": labels.credit and labels.credit.model_copy(update=licence),
        "published": today,
        "rerun": labels.rerun or rerun,
        "files": hashes(draft),
        "added_fields": added(study.kind, summary),
    }
    return validate(Publication, fields | derived(study, summary), "publish")


def _save(folder: Path, publication: Publication) -> None:
    write_whole(folder / "publication.json", document(publication.model_dump(mode="json")))
