"""`--arm NAME`: the arms to compare with the control, in place of the experiment's own."""

from collections.abc import Collection, Sequence

from tarebench.core.config import Config
from tarebench.core.errors import InputError
from tarebench.core.models import Json, digest

ARM = "--arm="
"""Among the overrides, this word keeps the option in every command that is stored or printed."""


def own_arms(experiment: Json) -> tuple[str, list[str]]:
    """An experiment's control, and all of its arms."""
    arms, analysis = experiment.get("arms"), experiment.get("analysis")
    names = [name for name, arm in arms.items() if arm is not None] if isinstance(arms, dict) else []
    named = analysis.get("control") if isinstance(analysis, dict) else None
    return named or next(iter(names), "control"), names


def arm_overrides(
    names: Sequence[str], control: str, own: Sequence[str], files: Collection[str]
) -> list[str]:
    """Hydra's overrides. A name means the experiment's own arm, or else the file in conf/arm."""
    known = {*own, *files} - {control}
    if unknown := [name for name in names if name not in known and name != control]:
        raise InputError(f"--arm: there is no arm {unknown[0]!r}. Choose from: {', '.join(sorted(known))}.")
    if set(names) == {control}:
        raise InputError(f"--arm: {control} is the control, which is always there. Name another arm.")
    # In a key, a dot would begin another level.
    added = [f"+arm@arms.{name.replace('.', '_')}={name}" for name in names if name not in (*own, control)]
    dropped = [f"++arms.{name}=null" for name in own if name not in (*names, control)]
    plain = [] if own else [f"++arms.{control}={{}}"]
    # What the experiment says of itself is about other arms.
    cleared = ["++hypothesis=''", "++next=''", "++analysis.contrasts=[]"]
    cleared += ["++analysis.composition=null", "++analysis.tiers=null"] if dropped else []
    return [*added, *dropped, *plain, *cleared, f"++analysis.control='{control}'"]


def with_chosen_arms(config: Config) -> Config:
    """The control comes first, and a gate on an arm that is left out goes with it."""
    analysis = dict(config.analysis)
    arms = dict(sorted(config.arms.items(), key=lambda arm: arm[0] != analysis.get("control")))
    gone = [name for name, arm in arms.items() if arm is None]
    if isinstance(gates := analysis.get("gates"), list):
        analysis["gates"] = [
            gate
            for gate in gates
            if not (isinstance(gate, dict) and (gate.get("arm") in gone or gate.get("control") in gone))
        ]
    return config.model_copy(update={"arms": arms, "analysis": analysis})


def run_name(experiment: str, names: Sequence[str]) -> str:
    """Each choice of arms has its own name, and so its own folder and lock."""
    name = "-".join([experiment, *names])
    return name if len(name) <= 64 else f"{name[:55]}-{digest(name)[:8]}"
