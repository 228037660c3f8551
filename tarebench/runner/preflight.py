"""All that can be found wrong before money is spent."""

import logging
import secrets
from datetime import UTC, datetime
from importlib import metadata

from tarebench.core.design import Tiers
from tarebench.core.errors import InputError
from tarebench.core.kinds import Spec
from tarebench.core.models import Json
from tarebench.core.records import Manifest
from tarebench.core.task import Task
from tarebench.interventions import SpawnRequest
from tarebench.interventions.router import Router
from tarebench.runner.earlier import without_added
from tarebench.runner.setup import Setup
from tarebench.sandbox import Sandboxes, preferred
from tarebench.store import Run
from tarebench.store.differences import refuse_changes

log = logging.getLogger(__name__)


def check(setup: Setup) -> None:
    """The key, the budget and the extras."""
    problems = []
    if setup.provider.paid and setup.config.budget_usd is None:
        problems.append("A paid run needs a budget. Add budget_usd=DOLLARS; it is never exceeded.")
    checks = [part.check for part in setup.parts()]
    checks += [lambda model=model: setup.provider.route(model, setup.catalog) for model in setup.models()]  # type: ignore[misc]
    for step in checks:
        try:
            step()
        except InputError as error:
            problems.append(str(error))
    if problems:
        raise InputError("\n".join(dict.fromkeys(problems)))


def choose_sandboxes(spec: Spec, *, trusted: bool, used_before: str | None = None) -> Sandboxes:
    """`auto` is Docker if an engine answers. It falls back to this machine only for `trusted` commands."""
    auto = spec.get("kind") == "auto"
    sandboxes = preferred(spec)
    if auto and trusted and used_before == "local":
        return choose_sandboxes({"kind": "local"}, trusted=True)
    try:
        sandboxes.check()
    except InputError:
        if not (auto and trusted and not used_before):
            raise
        log.info("No Docker engine answers, so commands run in a temporary folder on this machine.")
        return choose_sandboxes({"kind": "local"}, trusted=True)
    return sandboxes


def describe(setup: Setup, tasks: list[Task], sandboxes: Sandboxes) -> Manifest:
    versions = {name: version for part in setup.parts() for name, version in part.versions().items()}
    suite = setup.suite.info(tasks).model_copy(update={"grader": setup.grader.model_dump(mode="json")})
    return Manifest(
        run_id=secrets.token_hex(6),
        created_at=datetime.now(UTC),
        experiment=setup.experiment,
        suite=suite,
        provider=setup.provider.model_dump(mode="json", exclude=setup.provider.operational),
        upstream=setup.provider.upstream(setup.models(), setup.catalog),
        sandbox=sandboxes.model_dump(mode="json"),
        versions={"tarebench": metadata.version("tarebench"), **versions},
        prices=setup.catalog,
        routes=_routes(setup.experiment.analysis.tiers, tasks),
        rerun=setup.config.command,
    )


def _routes(tiers: Tiers | None, tasks: list[Task]) -> dict[str, str]:
    """The router starts from the frontier tier, so a task stays there unless it may safely go down."""
    if not tiers:
        return {}
    router = Router(kind="router")
    chosen = {task.id: router.decide(SpawnRequest(prompt=task.prompt), "frontier")[0] for task in tasks}
    return {task: getattr(tiers, tier or "frontier") for task, tier in chosen.items()}


def open_run(run: Run, wanted: Manifest) -> Manifest:
    """Start the run, or make sure that the one in the folder is the same experiment."""
    if not run.exists and (taken := [*run.path.glob("summary.json"), *run.path.glob("*.jsonl")]):
        raise InputError(
            f"{run.path} is not a run's folder, and holds {taken[0].name}. Choose another with out=DIR."
        )
    if not run.started:
        # The id stays, because it labels any container that a killed driver left.
        run.save(wanted.model_copy(update={"run_id": run.manifest.run_id}) if run.exists else wanted)
        return run.manifest
    was = _identity(run.manifest)
    refuse_changes(run.path, was, without_added(_identity(wanted), was, Manifest))
    # Trials are built from the manifest, so it takes the new retries and any setting that is newer than it.
    earlier = run.manifest.experiment
    experiment = wanted.experiment.model_copy(update={"hypothesis": earlier.hypothesis})
    if experiment.retries != earlier.retries:
        log.info("retries was %d, and is %d from here on.", earlier.retries, experiment.retries)
        before = (*run.manifest.earlier_retries, earlier.retries)
        run.save(run.manifest.model_copy(update={"earlier_retries": before}))
    if experiment != earlier:
        arms = {name: experiment.arms[name] for name in earlier.arms}
        run.save(run.manifest.model_copy(update={"experiment": experiment.model_copy(update={"arms": arms})}))
    if run.manifest.registration and not wanted.registration:
        run.save(run.manifest.model_copy(update={"registration": None}))
    # The stored prices stand. Models that were priced since are added.
    stored = run.manifest.prices
    if set(wanted.prices.models) - set(stored.models):
        prices = stored.model_copy(update={"models": wanted.prices.models | stored.models})
        run.save(run.manifest.model_copy(update={"prices": prices}))
    return run.manifest


def _identity(manifest: Manifest) -> Json:
    identity = manifest.model_dump(
        mode="json", include={"experiment", "provider", "sandbox", "suite", "versions"}
    )
    identity["suite"]["tasks"] = {task.id: task.digest[:12] for task in manifest.suite.tasks}
    del identity["versions"]["tarebench"], identity["experiment"]["hypothesis"]
    del identity["experiment"]["retries"]
    return identity
