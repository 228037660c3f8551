"""What `tasks mine` ends with: the tasks, why the other candidates were rejected, and what to do next."""

import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from rich.console import Group, RenderableType

from tarebench.cli.starter import SAVING, Starter, write_starter
from tarebench.core.config import Config
from tarebench.core.models import Json
from tarebench.core.text import count
from tarebench.report.document import Document, Opening, Section
from tarebench.tasks.mined import MinedSuite, MinedTask
from tarebench.tasks.mining.journal import Entry, Journal, Reason
from tarebench.tasks.mining.prompts import COMMIT_MESSAGE
from tarebench.tasks.prompt_flags import LEAKS_FIX, OMITS_NAME, THIN

_FLAGS = {THIN: "thin", LEAKS_FIX: "may give the fix away", OMITS_NAME: "omit a name that the tests need"}


def mined_report(
    out: Path, config: Config, sandbox: str, *, timeout: int, seconds: float, stopped: str
) -> tuple[Json, RenderableType]:
    """It describes the whole suite, however many commands it took. It also writes the starter experiment."""
    specs, journal = MinedSuite(out).specs(), Journal(out)
    rejected = [entry for entry in journal.entries.values() if entry.reason]
    starter = write_starter(out, config.sandbox, timeout) if specs else None
    environments = len({spec.environment for spec in specs.values()})
    data = {
        "schema": 1,
        "out": str(out),
        "sandbox": sandbox,
        "tasks": [
            {"task": name, "commit": spec.commit, "prompt_flags": spec.prompt_flags}
            for name, spec in specs.items()
        ],
        "environments": environments,
        "rejected": [entry.model_dump(exclude={"version", "task", "settings"}) for entry in rejected],
        "seconds": round(seconds, 1),
        "experiment": starter and str(starter.path),
        "recommended": starter and starter.design and starter.design.model_dump(mode="json"),
    }
    took = f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} minutes"
    heading = f"{out}: {count(len(specs), 'task')} from {count(len(specs) + len(rejected), 'candidate')}"
    sections = [
        _rejections(rejected, journal),
        Section("prompts", notes=list(_prompts(list(specs.values())))),
        Section("stopped", notes=[stopped] if stopped else []),
    ]
    steps = _next(starter, len(specs), sandbox) if starter else _no_tasks(rejected, journal)
    found = Document(f"{heading}, in {count(environments, 'environment')} ({took})", sections)
    return data, Group(found, "", Document(opening=steps))


def _rejections(rejected: list[Entry], journal: Journal) -> Section:
    def label(entry: Entry) -> str:
        return f"{entry.reason}: {entry.detail}" if entry.reason == Reason.SERVICE else str(entry.reason)

    newest = {label(entry): entry.commit[:10] for entry in sorted(rejected, key=lambda entry: entry.date)}
    rows = [[why, newest[why], f"{n:,}"] for why, n in Counter(map(label, rejected)).most_common()]
    note = f"Each commit's reason, and the output of its tests or build, is in {journal.folder}."
    return Section("rejected", "", ["Rejected because", "Such as", "Commits"], rows, 2, [note])


def _prompts(specs: list[MinedTask]) -> Iterator[str]:
    flags = Counter(flag for spec in specs for flag in spec.prompt_flags)
    if flags:
        kinds = ", ".join(f"{number:,} {_FLAGS.get(flag, flag)}" for flag, number in flags.most_common())
        yield (
            f"Prompts that may be unfair: {sum(bool(spec.prompt_flags) for spec in specs):,} ({kinds}). "
            "Rewrite each in its task.yaml and delete its prompt_flags."
        )
    if messages := sum(spec.prompt_by == COMMIT_MESSAGE for spec in specs):
        yield (
            f"Prompts that are a commit's message: {messages:,}. To have a model write them, repeat this "
            "command with --prompt-model MODEL budget_usd=DOLLARS."
        )


def _next(starter: Starter, tasks: int, sandbox: str) -> Opening:
    run = ["tarebench", "run", "+experiment=starter", "--config-dir", str(starter.path.parents[1])]
    run += starter.overrides
    local = ["sandbox=local"] if sandbox == "local" else []
    wrote = f"Kept your {starter.path}." if starter.edited else f"Wrote {starter.path}."
    free = [
        "Try the suite at no cost, with a simulated model:",
        shlex.join([*run, *local, "provider=simulated", "repeats=1"]),
    ]
    if not (design := starter.design):
        few = (
            f"With {count(tasks, 'task')}, a run is unlikely to show even a saving of {SAVING:.0%}. "
            "Mine more, with a higher --limit, wider dates or a second repository."
        )
        return Opening([f"{wrote} {few}"], what_next=free)
    paid = [
        "Then measure a tool, here the compactor. Name another with --arm:",
        shlex.join([*run, f"budget_usd={design.budget_usd:g}"]),
    ]
    if local:
        paid[:0] = [
            "A paid run uses Docker, where tests may end differently. Delete each task that fails there:",
            shlex.join(["tarebench", "tasks", "check", str(starter.path.parents[2]), "sandbox=docker"]),
        ]
    return Opening([wrote, *design.text], what_next=[*free, *paid])


def _no_tasks(rejected: list[Entry], journal: Journal) -> Opening:
    logs = [path for entry in rejected if (path := journal.log_of(entry.commit)).exists()]
    if not logs:
        return Opening(["Widen the search: see --since, --path, --max-files and --max-lines."])
    return Opening(
        [
            f"Read {logs[0]}. If the tests need more than was installed, give --base-image, "
            "or --dockerfile and --test-command. After any other repair, add --retry."
        ]
    )
