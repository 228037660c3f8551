"""The experiment that `tasks mine` leaves in a suite, with the design that `plan` recommends for it."""

import re
import tempfile
import textwrap
from pathlib import Path
from typing import NamedTuple

import yaml

from tarebench.config import compose
from tarebench.core.models import Json, digest
from tarebench.grading.hidden import HiddenTests
from tarebench.planning.assumptions import Assumptions
from tarebench.planning.forecast import recommend
from tarebench.planning.recommend import Recommendation
from tarebench.setup.benchmark import BenchmarkSetup
from tarebench.store.rows import write_whole

SAVING = 0.25
_FILE = Path("experiment", "starter.yaml")
_CHECKSUM_LINE = "# `tasks mine` renews this file until you edit it ({})\n"


class Starter(NamedTuple):
    path: Path
    design: Recommendation | None
    """None if the suite is too small for any."""
    edited: bool
    """The user changed the file, so it was left alone."""
    overrides: list[str]
    """What such a file needs in order to follow the design."""


def write_starter(suite: Path, sandbox: Json, timeout: float) -> Starter:
    name = re.sub(r"[^A-Za-z0-9]+", "-", suite.resolve().name).strip("-")[:40] or "mined"
    settings: Json = {
        "defaults": [{"/arm@arms.control": "plain"}, {"/arm@arms.compactor": "compactor"}],
        "name": name,
        "hypothesis": "Compacting tool output lowers the cost per solved task.",
        # Hydra would read ${...} in a folder's name as a reference.
        "suite": {"name": name, "path": str(suite).replace("${", r"\${"), "real": True},
        "analysis": {"control": "control"},
    }
    # Trials run side by side, so their tests may take longer than they did here.
    if 2 * timeout > HiddenTests.model_fields["timeout_s"].default:
        settings["suite"]["grader"] = {"timeout_s": 2 * timeout}
    if sandbox["kind"] != "local" and (own := {k: v for k, v in sandbox.items() if k != "kind"}):
        settings["sandbox"] = own
    first = _recommended(settings)
    for key, value in first.settings.items() if first else ():
        group, _, setting = key.rpartition(".")
        if key != "budget_usd":
            (settings.setdefault(group, {}) if group else settings)[setting] = value
    # Asked again, so that its words are about the file as it is written.
    design, path = first and _recommended(settings), suite / "_conf" / _FILE
    if path.exists() and not _is_ours(path.read_text(encoding="utf-8", errors="replace")):
        overrides = [each for each in first.overrides if "budget" not in each] if first else []
        return Starter(path, design, True, overrides)
    text = _text(settings, design.text if design else ())
    write_whole(path, (text + _CHECKSUM_LINE.format(digest(text)[:8])).encode())
    return Starter(path, design, False, [])


def _recommended(settings: Json) -> Recommendation | None:
    with tempfile.TemporaryDirectory() as draft:
        write_whole(Path(draft, _FILE), _text(settings, ()).encode())
        config = compose(["+experiment=starter"], Path(draft))
        return recommend(BenchmarkSetup.of(config), Assumptions.model_validate({"saving": SAVING}))


def _text(settings: Json, notes: tuple[str, ...]) -> str:
    comments = [f"# {line}\n" for note in notes for line in textwrap.wrap(note, 100)]
    return "".join(["# @package _global_\n", *comments, yaml.safe_dump(settings, sort_keys=False)])


def _is_ours(text: str) -> bool:
    body, opening, rest = text.rpartition(_CHECKSUM_LINE.partition("{")[0])
    return opening + rest == _CHECKSUM_LINE.format(digest(body)[:8])
