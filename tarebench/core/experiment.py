"""What is compared, and the trials that follow from it."""

import random
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from tarebench.core.design import Design
from tarebench.core.errors import suggest
from tarebench.core.kinds import Spec
from tarebench.core.models import Frozen, digest

Effort = Literal["low", "medium", "high", "xhigh", "max"]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")]
"""Safe as a file name."""


class Limits(Frozen):
    """Per trial, over all of its threads and tries."""

    steps: int = Field(default=50, ge=1)
    seconds: float = Field(default=1800, gt=0)
    cost_usd: float = Field(default=1.0, gt=0)


class Rework(Frozen):
    """A second try on a stronger model, when the agent gives up or the visible tests still fail."""

    model: str
    effort: Effort | None = None


class Arm(Frozen):
    agent: Spec
    model: str
    effort: Effort | None = None
    plan_model: str | None = None
    """Plans first, after which `model` executes."""
    rework: Rework | None = None
    interventions: tuple[Spec, ...] = ()


class Trial(Frozen):
    task: str
    arm: str
    repeat: int

    @property
    def id(self) -> str:
        return f"{self.task}/{self.arm}/{self.repeat}"


class Experiment(Frozen):
    """All that can change a result. Workers, paths and the budget are not part of it."""

    name: Name
    hypothesis: str = ""
    arms: dict[Name, Arm] = Field(min_length=2)
    analysis: Design
    limits: Limits = Limits()
    repeats: int = Field(default=1, ge=1, le=10_000)
    seed: int = Field(default=0, ge=0)
    retries: int = Field(default=2, ge=0, le=10)
    """How often a trial is tried again after an infrastructure fault, before its block is dropped."""
    coupled: bool = False
    """Whether each arm shares the calls of `analysis.control` until it first changes something."""

    @model_validator(mode="after")
    def _names_known_arms(self) -> Self:
        if unknown := self.analysis.arms() - set(self.arms):
            name = min(unknown)
            raise ValueError(f"analysis names the unknown arm {name!r}. {suggest(name, self.arms)}")
        return self

    def blocks(self, tasks: list[str]) -> list[list[Trial]]:
        """Every block in running order. One repeat ends before the next, so early looks are balanced."""
        rng = random.Random(self.seed)
        return [
            [
                Trial(task=task, arm=arm, repeat=repeat)
                for arm in rng.sample(sorted(self.arms), len(self.arms))
            ]
            for repeat in range(self.repeats)
            for task in rng.sample(sorted(tasks), len(tasks))
        ]

    def key(self, trial: Trial) -> str:
        """Names a trial the same way in every run with this seed, without showing its arm."""
        return digest([self.seed, trial.id])[:12]
