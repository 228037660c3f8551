"""The analysis of a run's folder, at each of its interim looks in turn."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from tarebench.analysis import coupling, reuse
from tarebench.analysis.analyse import analyse_blocks
from tarebench.analysis.contrast import Mask
from tarebench.analysis.decision import with_decisions
from tarebench.analysis.looks import budgets, stops
from tarebench.analysis.summary import RULES, Look, Summary
from tarebench.analysis.table import ACTIONS, USES, Blocks, column, tidy
from tarebench.analysis.trial_rows import TrialRows
from tarebench.analysis.verdict_text import with_verdict_text
from tarebench.core.design import Design, Pair
from tarebench.core.experiment import Experiment
from tarebench.core.ladder import Facts
from tarebench.core.models import validate
from tarebench.core.records import Manifest
from tarebench.core.text import count, dollars
from tarebench.store import Run


def summarize(run: Run, *, rules: int = RULES) -> Summary:
    """The verdict on a run, finished or not. It depends on nothing but the run's manifest and rows."""
    manifest = run.manifest
    experiment, design = manifest.experiment, manifest.experiment.analysis
    arms, trial_rows = list(experiment.arms), TrialRows(run)
    order = [(b[0].task, b[0].repeat) for b in experiment.blocks([task.id for task in manifest.suite.tasks])]
    settled = [
        (task, repeat) in trial_rows.dropped or all((task, arm, repeat) in trial_rows.graded for arm in arms)
        for task, repeat in order
    ]
    place = {block: index for index, block in enumerate(order)}
    places = np.array(
        [place.get((task, repeat), len(order)) for task, _, repeat in trial_rows.trials], dtype=int
    )
    table, bills = tidy(trial_rows.frame(manifest)), trial_rows.bills()

    def up_to(blocks: int, alpha: float) -> Summary:
        attribution, seen = partial(_differed, experiment, trial_rows), places < blocks
        return analyse_blocks(
            table[seen],
            arms,
            design,
            alpha,
            attribution,
            trial_rows.faults,
            experiment.seed,
            rules,
            bills[seen],
        )

    looks: list[Look] = []
    alphas = budgets(design, len(order))
    for blocks, alpha in zip(design.stages(len(order))[:-1], alphas, strict=False):
        if not all(settled[:blocks]):
            break
        summary = up_to(blocks, alpha)
        looks.append(Look(number=len(looks) + 1, blocks=blocks, alpha=alpha, stopped=stops(design, summary)))
        if looks[-1].stopped:
            break
    stopped = bool(looks) and looks[-1].stopped
    if not stopped:
        # Until the run ends, it has no claim on the budget of a stage that it has not reached.
        summary = up_to(len(order), alphas[-1] if all(settled) else alphas[max(0, len(looks) - 1)])
    warnings = list(summary.warnings)
    if trial_rows.unhonoured:
        warnings.append(
            f"Another model than the one asked for answered {count(trial_rows.unhonoured, 'call')}."
        )
    warnings += _misstated(trial_rows)
    coupled = None
    if experiment.coupled:
        counted = table[places < (looks[-1].blocks if stopped else len(order))]
        coupled = coupling.describe(trial_rows, counted, list(summary.arms))
        warnings += coupling.warnings(coupled, trial_rows)
    if manifest.earlier_retries:
        values = " to ".join(map(str, (*manifest.earlier_retries, experiment.retries)))
        warnings.append(f"On resuming, retries was changed from {values}.")
    complete, registered = stopped or all(settled), _registered(manifest) and not trial_rows.simulated
    model = "simulated" if trial_rows.simulated else manifest.upstream
    if reused := reuse.describe(run):
        warnings += reuse.warnings(run, reused)
    made = Facts(
        model=model, real_tasks=manifest.suite.real, concurrent_control=not reused or reused.concurrent
    )
    facts = {
        "experiment": experiment.name,
        "run_id": manifest.run_id,
        "evidence": made.rung(registered=registered, non_inferior=complete and _non_inferior(summary)),
        "registered": registered,
        "imported": False,
        "complete": complete,
        "stopped_at_look": len(looks) if stopped else None,
        "planned_blocks": len(order),
        "reused": reused,
        "looks": tuple(looks),
        # A block that is merely unfinished will be tried again.
        "dropped": tuple(
            block for block in summary.dropped if (block.task, int(block.repeat)) in trial_rows.dropped
        ),
        "retried_blocks": len(trial_rows.retried),
        "spend_usd": trial_rows.spend,
        "unknown_calls": trial_rows.unknown,
        "spend_upper_usd": trial_rows.spend + trial_rows.unbilled,
        "coupling": coupled,
        "warnings": tuple(warnings),
    }
    return with_verdict_text(with_decisions(summary.model_copy(update=facts)))


def _misstated(trial_rows: TrialRows) -> Iterator[str]:
    """Each arm is checked alone, since gaps that cancel in the total still move the ratio."""
    arms = [
        arm for arm, (stated, metered) in trial_rows.stated.items() if abs(stated - metered) > 0.01 * metered
    ]
    if arms:
        stated, metered = np.sum(list(trial_rows.stated.values()), axis=0)
        yield (
            f"The upstream states a cost of {dollars(stated)} for calls that the meter puts at "
            f"{dollars(metered)}. They are over 1% apart in {', '.join(sorted(arms))}. Every figure here is "
            "the meter's, so check the prices."
        )


def _registered(manifest: Manifest) -> bool:
    if not manifest.registration or manifest.reuse or manifest.upstream == "simulated":
        return False
    return validate(Design, manifest.registration.design, "registration") == manifest.experiment.analysis


def _non_inferior(summary: Summary) -> bool:
    """The rung is the whole run's, so every registered contrast must earn it."""
    primary = [contrast for contrast in summary.contrasts if contrast.primary]
    return bool(primary) and all(each.quality == "non_inferior" and not each.voided_by for each in primary)


def _differed(experiment: Experiment, trial_rows: TrialRows, blocks: Blocks, pair: Pair) -> Mask:
    """The blocks in which something that the arms' configurations do not share left a trace."""
    one, other = experiment.arms[pair.arm], experiment.arms[pair.control]
    differed = np.full(len(blocks.first), one.agent != other.agent)
    for name, arm, rival in ((pair.arm, one, other), (pair.control, other, one)):
        rows = blocks.arms[name]
        own = {ACTIONS + spec["kind"] for spec in arm.interventions if spec not in rival.interventions}
        for kind in own & set(rows.columns):
            differed |= column(rows, kind) > 0
        # What is loaded is paid for in every request, whether or not the model uses it.
        offered = tuple(f"{USES}{kind.removeprefix(ACTIONS)}:" for kind in own)
        for loaded in (each for each in rows.columns if each.startswith(offered)):
            differed |= column(rows, loaded) >= 0
        if arm.rework != rival.rework:
            differed |= column(rows, "reworked") > 0
    if any(getattr(one, name) != getattr(other, name) for name in ("model", "plan_model", "effort")):
        for index, (task, repeat) in enumerate(zip(blocks.first.task, blocks.first["repeat"], strict=True)):
            ours, theirs = (
                trial_rows.trials[task, name, int(repeat)].served for name in (pair.arm, pair.control)
            )
            differed[index] |= bool(ours and theirs) and ours != theirs
    return differed
