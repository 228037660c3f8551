"""The analysis of the tables, logs or run that a user names to `tarebench analyze`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tarebench.analysis.analyse import analyze
from tarebench.analysis.runs import summarize
from tarebench.analysis.summary import Summary
from tarebench.core.design import Design
from tarebench.core.errors import InputError, suggest
from tarebench.core.models import validate
from tarebench.importers.pricing import Pricer
from tarebench.importers.sources import Source, read_trials
from tarebench.importers.tables import Format
from tarebench.store import Run


def analyze_sources(
    sources: Sequence[Source],
    design: Mapping[str, object],
    form: Format | None = None,
    pricer: Pricer | None = None,
) -> Summary:
    """`design` holds those keys of a `Design` that the user gave."""
    for source in sources:
        if isinstance(source.rows, Path) and (run := Run(source.rows)).exists:
            if len(sources) > 1 or source.arm:
                raise InputError(f"{run.path} is a run, with its own arms. Give it alone, and with no name.")
            if (run.path / "publication.json").exists() and not run.started:
                raise InputError(
                    f"{run.path} is a published result. Read it with: tarebench report {run.path}"
                )
            return _run(run, design)
    rows, notes = read_trials(sources, form, pricer)
    arms = sorted(rows.arm.unique())
    if len(arms) == 1:
        raise InputError(
            f"The rows hold one arm, {arms[0]!r}. Give a file for each arm, or --column arm=COLUMN."
        )
    if not (rows.groupby("task").arm.nunique() == len(arms)).any() and len(arms) > 2:
        sizes = ", ".join(
            f"{arm!r} has {n:,}" for arm, n in rows.groupby("arm").task.nunique().nsmallest(5).items()
        )
        raise InputError(
            f"No task is in every arm. Of the tasks, {sizes}. Correct a misspelt arm, or analyze the arms "
            "that share tasks on their own."
        )
    summary = analyze(rows, design=validate(Design, _controlled(design, arms), "design"))
    return summary.model_copy(update={"warnings": (*notes, *summary.warnings)})


def _controlled(design: Mapping[str, object], arms: list[str]) -> dict[str, object]:
    if "control" not in design:
        raise InputError(f"Name the control arm with --control. {suggest('', arms)}")
    name = str(design["control"]).strip()
    alike = [name] if name in arms else [arm for arm in arms if arm.casefold() == name.casefold()]
    if len(alike) != 1:
        raise InputError(f"--control: there is no arm {name!r}. {suggest(name, arms)}")
    return {**design, "control": alike[0]}


def _run(run: Run, changes: Mapping[str, object]) -> Summary:
    experiment = run.manifest.experiment
    own = experiment.analysis
    changes = _controlled({"control": own.control, **changes}, list(experiment.arms))
    # Contrasts and gates were written against the run's own control.
    kept = dict(own) | ({"contrasts": (), "gates": ()} if changes["control"] != own.control else {})
    design = validate(Design, kept | changes, "design")
    if design == own:
        return summarize(run)
    if own.looks or design.looks:
        raise InputError(
            "Interim looks decide where a run stops, so such a run is analysed by its own design."
        )
    if absent := design.arms() - set(experiment.arms):
        name = min(absent)
        raise InputError(f"The run has no arm {name!r}. {suggest(name, experiment.arms)}")
    changed = experiment.model_copy(update={"analysis": design})
    run.manifest = run.manifest.model_copy(update={"experiment": changed})
    summary = summarize(run)
    warning = "This is not the design that the run was made with, so the verdict is exploratory."
    return summary.model_copy(update={"registered": False, "warnings": (warning, *summary.warnings)})
