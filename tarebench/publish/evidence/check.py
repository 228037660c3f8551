"""Writing each study's summary and the README's table, and checking them again."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tarebench.core.errors import InputError
from tarebench.core.text import count
from tarebench.publish.compare import mismatches
from tarebench.publish.evidence import readme, summary
from tarebench.publish.evidence.files import FileSources
from tarebench.publish.evidence.studies import StudyFolder, study_folders
from tarebench.publish.evidence.tools import load_tools, measurements
from tarebench.publish.findings import Findings
from tarebench.store.rows import write_whole
from tarebench.studies.public import document


def publish_studies(paths: Sequence[Path], results: Path, sources: FileSources) -> Iterator[Path]:
    """Summarise each study whose file can be had, and bring the table up to date. Yields what it wrote."""
    for folder in list(map(StudyFolder.at, paths)):
        try:
            file = sources.find(folder.study) if folder.study.file else None
            made = file and summary.summarize(folder.study, file)
        except InputError as error:
            raise InputError(f"{folder.path}: {error}") from None
        if made:
            write_whole(folder.path / summary.FILE, document(made.model_dump(mode="json")))
            yield folder.path / summary.FILE
        elif folder.study.file and sources.copies:
            raise InputError(f"{folder.path}: --copy has no {folder.study.file.name} with the pinned hash.")
    evidence = paths[0].resolve().parent
    if readme.rewrite(evidence.parent / "README.md", load_tools(evidence, results)):
        yield evidence.parent / "README.md"


def check_evidence(root: Path, results: Path, sources: FileSources, found: Findings) -> None:
    before = len(found.problems)
    check_studies(study_folders(root / "evidence"), results, sources, found)
    if len(found.problems) > before:
        return
    page = root / "README.md"
    with found.reading():
        tools = load_tools(root / "evidence", results)
        if readme.shows_table(page):
            found.checked["table row"] += len(tools)
            fix = f"Run: tarebench publish {root / 'evidence'}"
            found.fail_all(page, (f"{each}. {fix}" for each in readme.differences(page, tools)))


def check_studies(paths: Sequence[Path], results: Path, sources: FileSources, found: Findings) -> None:
    absent, reported = [], 0
    for path in paths:
        with found.reading(path):
            folder = StudyFolder.at(path)
            reported += sum(not each.ours for each in measurements(folder, results, {}))
            if not folder.study.file:
                continue
            if not (file := sources.find(folder.study)):
                absent.append(folder.name)
                continue
            stored, again = summary.stored(folder), summary.summarize(folder.study, file)
            problems = mismatches(
                stored.model_dump(mode="json"), again.model_dump(mode="json"), "the file gives", exact=True
            )
            found.fail_all(path / summary.FILE, problems)
            found.checked["pinned file"] += 1
    if absent:
        found.notes.append(
            f"NOT CHECKED against their rows, which the project does not hold: {', '.join(absent)}. "
            "Give --download to fetch their pinned files, or --copy PATH if you have them."
        )
    if reported:
        found.notes.append(f"NOT CHECKED: {count(reported, 'figure')} that authors report without rows here.")
