"""What a run took from earlier ones, and what that means for its verdict."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta

from tarebench.analysis.summary import Reused, ReusedArm
from tarebench.core.records import Outcome
from tarebench.core.text import count
from tarebench.store import Run


def describe(run: Run) -> Reused | None:
    manifest = run.manifest
    if not (reuse := manifest.reuse):
        return None
    outcomes, control = list(run.outcomes), manifest.experiment.analysis.control
    latest = max([manifest.created_at, *(each.started_at for each in outcomes)])
    taken: dict[str, list[Outcome]] = defaultdict(list)
    makers: dict[tuple[str, int], dict[str, str | None]] = defaultdict(dict)
    for each in outcomes:
        if each.reused:
            taken[each.trial.arm].append(each)
        if not each.ending.is_fault:
            makers[each.trial.task, each.trial.repeat][each.trial.arm] = each.reused
    arms = {}
    for name in filter(taken.__contains__, manifest.experiment.arms):
        began = min(each.started_at for each in taken[name])
        arms[name] = ReusedArm(
            trials=len({each.trial for each in taken[name]}),
            began=began.date(),
            age_days=(latest - began) / timedelta(days=1),
            uses=reuse.uses[name],
        )
    return Reused(
        arms=arms,
        max_age_days=reuse.max_age_days,
        cost_usd=sum(call.known_usd for call in run.calls() if call.reused),
        priced_on=manifest.created_at.date(),
        # An arm of which nothing was taken cannot run beside what was, even if it is yet to begin.
        concurrent=len(arms) == len(manifest.experiment.arms)
        and all(len(set(block.values())) == 1 for block in makers.values()),
        compared_before=tuple(name for name in arms if name != control and control in arms),
    )


def warnings(run: Run, reused: Reused) -> Iterator[str]:
    manifest = run.manifest
    if reused.compared_before:
        yield (
            f"The result of {', '.join(reused.compared_before)} was seen before this run. Adding trials "
            "until a verdict appears makes a false one likelier than the intervals say."
        )
    if manifest.reuse and manifest.reuse.left_out:
        yield (
            f"This run leaves out {count(manifest.reuse.left_out, 'trial')} that the reused arms had. If its "
            "tasks or repeats were chosen by how those went, the comparison is biased."
        )
    used = {(each.model, call.price_day) for call in run.calls() for each in call.charges}
    models = manifest.prices.models
    if changed := {
        name
        for name, day in used
        if name in models and models[name].price(day) != models[name].price(reused.priced_on)
    }:
        yield (
            f"The price of {', '.join(sorted(changed))} changed during this run, and the reused trials have "
            f"that of {reused.priced_on}. Part of any gap in cost comes from that."
        )
