"""A result as a reader saved it from its page: in any folder, among other files, and far from its locks."""

import shutil
from pathlib import Path

from tarebench.publish.findings import Findings
from tarebench.publish.results import PublishedResult

TASKS = "tasks.csv"
"""The site makes it from the rows. It is not a published file."""


def served_name(name: str) -> str:
    """Whatever is not JSON is served as text, and so never run."""
    return name if name.endswith((".json", ".jsonl", ".txt")) else f"{name}.txt"


def is_download(result: PublishedResult) -> bool:
    """Whether it lies anywhere but where `publish` put it."""
    publication, place = result.publication, result.path.resolve()
    added = {"index.html", TASKS} - set(publication.files)
    return place.parts[-2:] != (publication.experiment, publication.run) or any(
        (place / name).exists() for name in added
    )


def restore(result: PublishedResult, root: Path, found: Findings) -> Path | None:
    """Copy its files and locks to their places in an empty repository, unless one is missing."""
    folder, locks = root / "results" / result.name, root / "conf" / "prereg"
    folder.mkdir(parents=True)
    locks.mkdir(parents=True)
    wanted = dict.fromkeys(("publication.json", *result.publication.files), folder)
    if registration := result.registered and result.manifest.get("registration"):
        chain = result.path.glob(f"{result.publication.experiment}.*yaml.txt")
        wanted |= {path.stem: locks for path in chain} | {str(registration.get("file")): locks}
    whole = True
    for name, place in wanted.items():
        saved = [path for path in (result.path / served_name(name), result.path / name) if path.is_file()]
        if saved and Path(name).name == name:
            shutil.copyfile(saved[0], place / name)
        else:
            found.fail(result.path / served_name(name), "it is missing. Save it from the result's page")
            whole = False
    return folder if whole else None
