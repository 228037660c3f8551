"""What a lock says of a paired experiment. This needs no key, engine or extra."""

from collections.abc import Iterable

from tarebench.core.endings import Ending
from tarebench.core.errors import InputError
from tarebench.core.experiment import Experiment
from tarebench.core.kinds import Spec
from tarebench.core.lock import Lock, RegisteredPlan
from tarebench.core.models import Json
from tarebench.core.prices import Model
from tarebench.core.records import Manifest, SuiteInfo, TaskInfo
from tarebench.core.task import Task
from tarebench.runner.earlier import as_in_lock
from tarebench.runner.setup import Setup
from tarebench.sandbox import preferred

_OF_THE_MACHINE = ("runs_in", "engine_socket", "build_network")


def of_setup(setup: Setup, lock: Lock | None = None) -> RegisteredPlan:
    """With a `lock`, what that left open is left open here too, so that the two can be compared."""
    left_open: dict[str, str] = {}
    fixed = _shared(
        setup.experiment,
        setup.provider.model_dump(mode="json", exclude=setup.provider.operational),
        # A paid run never falls back to this machine.
        preferred(setup.config.sandbox).model_dump(mode="json"),
        setup.suite.info([]).model_copy(update={"grader": setup.grader.model_dump(mode="json")}),
    )
    fixed["upstream"] = setup.provider.upstream(setup.models(), setup.catalog)
    fixed["prices"] = {name: _prices(setup.catalog.models[name]) for name in sorted(setup.models())}
    fixed["versions"] = _versions(setup, lock, left_open)
    fixed["tasks"] = _tasks(setup, lock, left_open)
    return RegisteredPlan(fixed=as_in_lock(fixed, lock, Experiment) if lock else fixed, left_open=left_open)


def of_manifest(manifest: Manifest, lock: Lock) -> Json:
    """The lock's terms, as the run recorded them."""
    fixed = _shared(manifest.experiment, manifest.provider, manifest.sandbox, manifest.suite)
    models = manifest.prices.models
    fixed["prices"] = {name: _prices(models[name]) for name in lock.terms["prices"] if name in models}
    fixed["versions"] = {name: manifest.versions.get(name) for name in lock.terms["versions"]}
    fixed["upstream"] = manifest.upstream
    # Which endings are faults is this release's, and no part of a manifest.
    fixed["exclusions"]["faults"] = lock.terms["exclusions"]["faults"]
    if "tasks" not in lock.left_open:
        fixed["tasks"] = _hashes(manifest.suite.tasks)
    return as_in_lock(fixed, lock, Experiment)


def settings_of(manifest: Manifest) -> Json:
    """What a run began with, in the form of a lock's terms."""
    shared = _shared(manifest.experiment, manifest.provider, manifest.sandbox, manifest.suite)
    return shared | {"sandbox": manifest.sandbox, "suite": {"grader": manifest.suite.grader}}


def _hashes(tasks: Iterable[Task | TaskInfo]) -> dict[str, str]:
    return {task.id: f"sha256:{task.digest[:16]}" for task in tasks}


def _shared(experiment: Experiment, provider: Spec, sandbox: Spec, suite: SuiteInfo) -> Json:
    def portable(spec: Spec) -> Spec:
        return {name: value for name, value in spec.items() if name not in _OF_THE_MACHINE}

    return {
        "primary_metric": "cost_per_solved_ratio",
        **experiment.model_dump(mode="json", exclude={"name", "hypothesis", "retries"}),
        "exclusions": {
            "faults": sorted(ending.value for ending in Ending if ending.is_fault),
            "retries": experiment.retries,
            "then": "the block leaves every arm",
        },
        "provider": provider,
        "sandbox": portable(sandbox),
        "suite": {"name": suite.name, "real": suite.real, "grader": portable(suite.grader)},
    }


def _prices(model: Model) -> Json:
    return model.model_dump(
        mode="json", include={"prices", "factors", "web_search_usd"}, exclude_defaults=True
    )


def _versions(setup: Setup, lock: Lock | None, left_open: dict[str, str]) -> dict[str, str]:
    found: dict[str, str] = {}
    missing = set()
    for part in setup.parts():
        try:
            found |= part.versions()
        except InputError:
            missing.add(part.kind)
    if missing:
        left_open["versions"] = (
            f"Not installed where the lock was written: {', '.join(sorted(missing))}. "
            "A run's manifest records the versions that it used."
        )
    if lock and "versions" in lock.left_open:
        return {name: version for name, version in found.items() if name in lock.terms["versions"]}
    return found


def _tasks(setup: Setup, lock: Lock | None, left_open: dict[str, str]) -> Json:
    suite = setup.suite
    if not (lock and "tasks" in lock.left_open):
        try:
            return _hashes(suite.load())
        except InputError:
            if lock or suite.path:
                raise
    left_open["tasks"] = (
        "The tasks could not be fetched where the lock was written, so it fixes their source and number "
        "and not their hashes. A run's manifest records the revision and the hashes."
    )
    settings = suite.model_dump(mode="json", exclude={"name", "real", "grader"})
    # With no hashes to hold it to, a file of the user's could hold any tasks.
    return settings | {"path": "a local copy" if suite.path else None, "count": len(suite.outline())}
