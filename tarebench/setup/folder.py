"""Opening a paid run's folder: a new run, or the resume of the same experiment."""

import shlex

from tarebench.core.errors import InputError
from tarebench.core.models import Json
from tarebench.setup.base import M, PaidManifest, Setup
from tarebench.setup.earlier import without_added
from tarebench.store import Run
from tarebench.store.differences import refuse_changes
from tarebench.store.invocation import resumed


def to_resume(run: Run, model: type[M]) -> M | None:
    """The manifest of the run in the folder, if that has a row. Until then its settings may change."""
    rows, elsewhere = list(run.path.glob("*.jsonl")), "Choose another with out=DIR."
    if not run.exists:
        if taken := [*run.path.glob("summary.json"), *rows]:
            raise InputError(f"{run.path} is not a run's folder, and holds {taken[0].name}. {elsewhere}")
        return None
    try:
        manifest = run.read_manifest(model)
    except InputError as error:
        raise InputError(f"{run.path} holds other work, or is damaged. {elsewhere}\n{error}") from None
    return manifest if run.started or any(file.stat().st_size for file in rows) else None


def open_run(run: Run, setup: Setup[M], wanted: M) -> None:
    """Write the manifest of a new run, or make sure that the run in the folder is the same experiment."""
    was = to_resume(run, type(wanted))
    manifest = _resumed(run, setup, was, wanted) if was else wanted
    if manifest != was:
        run.write_json("manifest.json", manifest.model_dump(mode="json"))


def _resumed(run: Run, setup: Setup[M], was: M, wanted: M) -> M:
    identity = setup.identity(was)
    types = {"experiment": setup.settings_types["model"]} | setup.settings_types
    now = without_added(setup.identity(wanted), identity, **types)
    refuse_changes(run.path, identity, now, advice=setup.way_to_keep(run, was, wanted))
    old, new = map(PaidManifest.model_validate, (was, wanted))
    # The stored prices stand. Models that were priced since are added, and so are any that were served.
    served = {charge.model for call in run.calls() for charge in call.charges} - set(old.prices.models)
    found = {known: setup.catalog.models[known] for known in map(setup.catalog.find, sorted(served)) if known}
    prices = old.prices.model_copy(update={"models": found | new.prices.models | old.prices.models})
    shared: Json = {"prices": prices, "registration": new.registration and old.registration}
    # The budget is the latest one, since the first did not cover the run.
    words = resumed(shlex.split(old.rerun)[2:], shlex.split(new.rerun)[2:])
    if old.rerun and sorted(words) != sorted(shlex.split(old.rerun)[2:]):
        shared["rerun"] = shlex.join(["tarebench", "run", *words])
    return was.model_copy(update=shared | setup.resumed(run, was, wanted))
