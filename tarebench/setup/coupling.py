"""Which arms of a coupled run can share the control's calls."""

from tarebench.core.experiment import Arm, Experiment
from tarebench.core.kinds import Spec
from tarebench.core.records import ApartReason, Manifest
from tarebench.grading import GRADERS
from tarebench.interventions import INTERVENTIONS, RequestIntervention, SpawnIntervention
from tarebench.interventions.programs import Instructions, Proxy, SandboxFiles


def followers(manifest: Manifest) -> set[str]:
    """The arms whose trials wait for the control's, and follow them."""
    experiment, grader = manifest.experiment, manifest.suite.grader
    others = set(experiment.arms) - {experiment.analysis.control} if experiment.coupled else set()
    return {name for name in others if not apart_reason(experiment, name, grader, manifest.provider)}


def apart_reason(experiment: Experiment, name: str, grader: Spec, provider: Spec) -> ApartReason | None:
    """Why every trial of the arm `name` runs apart from the control, if the settings alone decide that."""
    if not GRADERS.model(grader["kind"]).workspace_only:
        return "grader"
    # The simulator knows a trial by its tag, and would take a coupled arm for the control.
    if {name, experiment.analysis.control} & set(provider.get("effects") or ()):
        return "planted"
    arm, control = experiment.arms[name], experiment.arms[experiment.analysis.control]
    if (arm.agent, arm.rework) != (control.agent, control.rework):
        return "agent"
    if (arm.model, arm.plan_model, arm.effort) != (control.model, control.plan_model, control.effort):
        return "model"
    # A proxy makes calls of its own and keeps state, even if both arms have the same one.
    if _elsewhere(arm) != _elsewhere(control) or any(_is(spec, Proxy) for spec in arm.interventions):
        return "intervention"
    return None


def _elsewhere(arm: Arm) -> list[Spec]:
    """The interventions that change what the agent sends, which a coupled arm would take for chance."""
    return [
        spec
        for spec in arm.interventions
        if _is(spec, Instructions, SandboxFiles) or not _is(spec, RequestIntervention, SpawnIntervention)
    ]


def _is(spec: Spec, *kinds: type) -> bool:
    return issubclass(INTERVENTIONS.model(spec["kind"]), kinds)
