"""`reuse=RUN`: which trials of an earlier run a new one takes, and the reasons to refuse them."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from math import ceil

from tarebench.agent import AGENTS
from tarebench.core.config import Config
from tarebench.core.errors import InputError, suggest
from tarebench.core.experiment import Experiment, Trial
from tarebench.core.kinds import Spec
from tarebench.core.models import Json
from tarebench.core.prices import Catalog
from tarebench.core.records import Manifest, Outcome, Reuse, TaskInfo
from tarebench.core.text import count
from tarebench.interventions import INTERVENTIONS
from tarebench.sandbox import preferred
from tarebench.setup.benchmark import BenchmarkSetup, portable
from tarebench.setup.earlier import without_added
from tarebench.store import Run
from tarebench.store.copying import copy_trials, only_copies, remove_copies, whole
from tarebench.store.differences import differences, listed
from tarebench.store.uses import record_use

log = logging.getLogger(__name__)

MAX_AGE_DAYS = 30


@dataclass(frozen=True)
class Taken:
    """Every attempt that `source` made at a trial of the new run, whatever came of it."""

    source: Run
    arms: list[str]
    tasks: set[str]
    repeats: int

    def wants(self, trial: Trial) -> bool:
        return trial.arm in self.arms and trial.task in self.tasks and trial.repeat < self.repeats

    def outcomes(self) -> list[Outcome]:
        return [each for each in self.source.outcomes if self.wants(each.trial)]


def source_of(config: Config) -> Run:
    assert config.reuse
    source = Run(config.reuse.expanduser())
    if source.path.resolve() == config.folder.resolve():
        raise InputError(f"reuse: {source.path} is this run's own folder. Give the new run one with out=DIR.")
    if (source.path / "publication.json").exists():
        raise InputError(
            f"reuse: {source.path} is a published result, which withholds settings and cannot count its "
            "uses. Name the folder of the run itself."
        )
    try:
        _ = source.manifest
    except InputError as error:
        raise InputError(f"reuse must name the folder of a benchmark's run. {error}") from None
    return source


def reused_settings(config: Config) -> Json:
    """As on a resume, a setting that nobody states is the earlier run's. The analysis is this run's own."""
    was = source_of(config).manifest
    settings = BenchmarkSetup.settings_of(was)
    arms = {name: settings["arms"][name] for name in _arms(config, was)}
    return settings | {"arms": arms, "analysis": None, "prices": was.prices.model_dump(mode="json")["models"]}


def start_from(run: Run, setup: BenchmarkSetup, wanted: Manifest) -> None:
    """Fill the folder of a new run, or refuse."""
    taken, outcomes = _checked(setup, wanted.suite.tasks, wanted.sandbox)
    was, makers = taken.source.manifest, defaultdict(set)
    for each in outcomes:
        makers[each.trial.arm].add(each.reused or was.run_id)
    # A model that answered then, and that nothing names now, needs a price too.
    for name in was.prices.models:
        setup.catalog.find(name)
    prices = Catalog(models=was.prices.models | setup.catalog.models, checked=wanted.prices.checked)
    left_out = {each.trial for each in taken.source.outcomes if each.trial.arm in makers}
    reuse = Reuse(
        run_id=was.run_id,
        max_age_days=setup.config.reuse_days or MAX_AGE_DAYS,
        uses={},
        left_out=sum(not taken.wants(trial) for trial in left_out),
    )
    discard(run)
    # The manifest comes first, so that a kill leaves a folder which is known to be this run's.
    run.save(wanted.model_copy(update={"prices": prices, "reuse": reuse}))
    uses = record_use(run, wanted.run_id, taken.source, makers)
    run.save(run.manifest.model_copy(update={"reuse": reuse.model_copy(update={"uses": uses})}))
    copy_trials(taken.source, run, outcomes, taken.wants)
    missing = _missing(wanted.experiment, taken.tasks, outcomes)
    log.info(
        "Reusing %s of %s from %s, which leaves %s to run.",
        count(len({each.trial for each in outcomes if not each.ending.is_fault}), "trial"),
        ", ".join(uses),
        taken.source.path,
        f"{missing.total():,}",
    )


def can_start_anew(run: Run, config: Config, was: Manifest) -> bool:
    """Until a run has a row of its own its settings may change, if what it copied can be copied again."""
    if not (was.reuse and only_copies(run)):
        return False
    return not whole(run) or _named_id(config) == was.reuse.run_id


def discard(run: Run) -> None:
    """Before a new run: remove what another start copied into its folder."""
    if run.exists and run.read_manifest(Manifest).reuse:
        remove_copies(run)


def check_source(run: Run, config: Config, was: Manifest) -> None:
    """A resume keeps the trials that the run began with, and needs the earlier folder no more."""
    named = _named_id(config)
    if not was.reuse or named not in (None, was.reuse.run_id):
        raise InputError(
            f"{run.path} holds a run that did not begin with the trials now in {config.reuse}. "
            "Leave out reuse to resume it, or start a new run with out=DIR."
        )


def _named_id(config: Config) -> str | None:
    return (
        source_of(config).manifest.run_id if config.reuse and Run(config.reuse.expanduser()).exists else None
    )


def check_age(run: Run, config: Config, was: Manifest) -> None:
    """On a resume that has trials to run."""
    if not was.reuse:
        return
    outcomes = list(run.outcomes)
    counted = [each for each in outcomes if not (config.retry_dropped and each.dropped)]
    if _missing(was.experiment, [task.id for task in was.suite.tasks], counted).total():
        _refuse_old([each for each in outcomes if each.reused], config.reuse_days or was.reuse.max_age_days)


def not_to_pay(setup: BenchmarkSetup) -> dict[str, int]:
    """For a plan: how many of each arm's trials the earlier run settles. It refuses what a run would."""
    config, experiment = setup.config, setup.experiment
    if not config.reuse:
        return {}
    # Which sandbox `auto` is, only an engine can tell.
    auto = config.sandbox.get("kind") == "auto"
    sandbox = None if auto else preferred(config.sandbox).model_dump(mode="json")
    taken, outcomes = _checked(setup, setup.suite.outline(), sandbox)
    missing = _missing(experiment, taken.tasks, outcomes)
    return {arm: len(taken.tasks) * experiment.repeats - missing[arm] for arm in experiment.arms}


def _missing(experiment: Experiment, tasks: Iterable[str], outcomes: Sequence[Outcome]) -> Counter[str]:
    """By arm. As on a resume, a dropped block is owed nothing."""
    graded = {each.trial for each in outcomes if not each.ending.is_fault}
    lost = {trial for trial, last in {each.trial: each for each in outcomes}.items() if last.dropped}
    blocks = filter(lost.isdisjoint, experiment.blocks(list(tasks)))
    return Counter(trial.arm for block in blocks for trial in block if trial not in graded)


def _arms(config: Config, was: Manifest) -> list[str]:
    ours, theirs = [name for name, arm in config.arms.items() if arm is not None], was.experiment.arms
    for name in config.reuse_arms:
        for arms, whose in ((ours, "this run"), (theirs, config.reuse)):
            if name not in arms:
                raise InputError(f"reuse_arms: {whose} has no arm {name!r}. {suggest(name, arms)}")
    if not (found := [name for name in ours if name in (config.reuse_arms or theirs)]):
        raise InputError(
            f"reuse: an arm takes the trials of the arm with its name, and {config.reuse} has only "
            f"{', '.join(theirs)}. This run has {', '.join(ours)}."
        )
    return found


def _checked(
    setup: BenchmarkSetup, tasks: Sequence[TaskInfo], sandbox: Spec | None
) -> tuple[Taken, list[Outcome]]:
    config, source = setup.config, source_of(setup.config)
    was = source.manifest
    taken = Taken(source, _arms(config, was), {task.id for task in tasks}, setup.experiment.repeats)
    if setup.provider.paid and (was.upstream == "simulated" or any(c.simulated for c in source.calls())):
        raise InputError(f"reuse: {source.path} holds simulated trials, which a paid run cannot take.")
    shared = list(_shared_differences(setup, taken, tasks, sandbox))
    own = {name: list(_arm_differences(setup, was, name)) for name in taken.arms}
    if changed := dict.fromkeys([*shared, *(line for lines in own.values() for line in lines)]):
        same = [name for name, lines in own.items() if not (lines or shared)]
        other = f"take only the arms that match with 'reuse_arms=[{','.join(same)}]'"
        raise InputError(
            f"{source.path} ran with other settings, so its trials cannot stand in for this run's:"
            f"{listed(changed)}\nRestore them, or {other if same else 'leave out reuse'}."
        )
    if not (outcomes := taken.outcomes()):
        raise InputError(f"reuse: {source.path} has no trial of {', '.join(taken.arms)} on this run's tasks.")
    _refuse_old(outcomes, config.reuse_days or MAX_AGE_DAYS)
    return taken, outcomes


def _shared_differences(
    setup: BenchmarkSetup, taken: Taken, tasks: Sequence[TaskInfo], sandbox: Spec | None
) -> Iterator[str]:
    """In what holds for every arm. The seed, the analysis and the prices decide no trial."""

    def settings(experiment: Experiment, provider: Spec, sandbox: Spec, grader: Spec) -> Json:
        if effects := provider.get("effects"):  # The simulator's, by arm.
            provider = provider | {"effects": {arm: effects[arm] for arm in taken.arms if arm in effects}}
        parts = {"provider": provider, "sandbox": portable(sandbox), "suite": {"grader": portable(grader)}}
        return experiment.model_dump(mode="json", include={"limits", "retries"}) | parts

    was = taken.source.manifest
    then = settings(was.experiment, was.provider, was.sandbox, was.suite.grader)
    grader = setup.grader.model_dump(mode="json")
    now = settings(setup.experiment, setup.provider_settings, sandbox or was.sandbox, grader)
    yield from differences(then, without_added(now, then, Experiment))
    yield from _version_differences(was, setup.grader.versions())
    digests = {task.id: task.digest for task in was.suite.tasks}
    for task in tasks:
        # A plan has no digest of a task that is still to be downloaded.
        if task.digest and task.id in digests:
            yield from differences(digests[task.id][:12], task.digest[:12], f"suite.tasks.{task.id}")


def _arm_differences(setup: BenchmarkSetup, was: Manifest, name: str) -> Iterator[str]:
    arm = setup.experiment.arms[name]
    then, now = ({"arms": {name: each.model_dump(mode="json")}} for each in (was.experiment.arms[name], arm))
    yield from differences(then, without_added(now, then, Experiment))
    if was.experiment.coupled and name != was.experiment.analysis.control:
        yield f"arms.{name}: was coupled to {was.experiment.analysis.control}, now runs apart"
    for part in (AGENTS.build(arm.agent), *map(INTERVENTIONS.build, arm.interventions)):
        yield from _version_differences(was, part.versions())
    for model in sorted(setup.models_of(arm) & set(was.prices.models)):
        servers = (catalog.models[model].endpoint for catalog in (was.prices, setup.catalog))
        old, new = (each and each.model_dump(exclude={"key_env"}) for each in servers)
        yield from differences(old, new, f"prices.{model}.endpoint")


def _version_differences(was: Manifest, versions: dict[str, str]) -> Iterator[str]:
    return differences({name: was.versions.get(name) for name in versions}, versions, "versions")


def _refuse_old(outcomes: Sequence[Outcome], days: float) -> None:
    """A copied row keeps its time, so no chain of reuses makes a trial younger."""
    oldest = min(outcomes, key=lambda each: each.started_at)
    if (age := (datetime.now(UTC) - oldest.started_at) / timedelta(days=1)) > days:
        raise InputError(
            f"reuse: the trials of {oldest.trial.arm} began on {oldest.started_at:%Y-%m-%d}, over the limit "
            f"of {days:g} days. A provider's model can change under one name, so run them again in a new "
            f"run without reuse, or accept their age with reuse_days={ceil(age) + 1}."
        )
