"""Whether the rows of a coupled run agree on what was shared, since the spend leaves that out."""

from collections import Counter
from collections.abc import Iterator

from tarebench.core.experiment import Trial
from tarebench.core.records import Call
from tarebench.publish.results import PublishedResult
from tarebench.store import Run


def wrongly_shared(result: PublishedResult) -> Iterator[str]:
    run, experiment = Run(result.path), result.manifest.get("experiment")
    if not (isinstance(experiment, dict) and experiment.get("coupled")):
        marked = (call.id for call in run.calls() if _marked(call))
        yield from (f"call {id} is marked as a coupled arm's, and the run is not coupled" for id in marked)
        return
    control = run.manifest.experiment.analysis.control

    def leader(trial: Trial) -> Trial:
        return trial.model_copy(update={"arm": control})

    originals = {call.id: _bill(call, call.trial) for call in run.calls() if call.trial.arm == control}
    live, shared, answered = (Counter[tuple[Trial, int]]() for _ in range(3))
    for call in run.calls():
        attempt = call.trial, call.attempt
        if call.trial.arm == control and _marked(call):
            yield f"call {call.id} is the control's, and is marked as a coupled arm's"
        elif call.shared and originals.get(call.shared) != _bill(call, leader(call.trial)):
            yield f"call {call.id} is marked as shared, and the control has no such call in its block"
        elif not 0 <= call.discount_usd <= call.known_usd:
            yield f"call {call.id}: discount_usd is not between 0 and its cost"
        live[attempt] += not call.shared
        shared[attempt] += bool(call.shared) and call.answered
        answered[attempt] += call.answered
    solved = {(outcome.trial, outcome.attempt): outcome.solved for outcome in run.outcomes}
    for outcome in run.outcomes:
        trial, coupling = outcome.trial, outcome.coupling
        if not coupling or coupling.status != "shared":
            continue
        own, followed = (trial, outcome.attempt), (leader(trial), coupling.control_attempt or 0)
        if live[own] or shared[own] != answered[followed] or outcome.solved != solved.get(followed):
            yield f"{trial.arm} never forked on {trial.task}, and its calls or grade are not the control's"


def _marked(call: Call) -> bool:
    return bool(call.shared or call.warming or call.discount_usd)


def _bill(call: Call, trial: Trial) -> tuple[object, ...]:
    return trial, call.charges, call.known_usd
