"""The analysis plan for a run's rows, fixed before the run."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from tarebench.core.models import Frozen

Metric = Literal["solve_rate_change", "cost_per_solved_ratio"]


class Pair(Frozen):
    """An arm and the control that it is compared with."""

    arm: str
    control: str

    @model_validator(mode="after")
    def _two_arms(self) -> Self:
        if self.arm == self.control:
            raise ValueError(f"a contrast needs two different arms, not {self.arm!r} twice")
        return self


class Check(Frozen):
    """One figure against one threshold."""

    metric: Metric
    bound: Literal["value", "interval"] = "interval"
    """Whether the point estimate must meet the threshold, or the whole interval."""
    at_least: float | None = None
    at_most: float | None = None

    @model_validator(mode="after")
    def _one_threshold(self) -> Self:
        if (self.at_least is None) == (self.at_most is None):
            raise ValueError("give either at_least or at_most")
        threshold = self.at_least or self.at_most or 0
        if self.metric == "solve_rate_change" and abs(threshold) > 1:
            raise ValueError("solve_rate_change is a fraction: write -0.05 for 5 points below the control")
        if self.metric == "cost_per_solved_ratio" and threshold <= 0:
            raise ValueError("cost_per_solved_ratio is above zero: write 0.9 for a saving of 10%")
        return self


class Gate(Frozen):
    """A decision rule. It passes when all of its checks do, and fails when any does."""

    name: str
    require: tuple[Check, ...] = Field(min_length=1)
    arm: str | None = None
    """By default, each arm in turn."""
    control: str | None = None
    """By default, the design's."""
    categories: tuple[str, ...] = ()
    """Only tasks of these categories count. By default, all do."""
    voids: bool = False
    """Unless the gate passes, its arm saves in no contrast."""
    decides: bool = False
    """A look stops the run on the gates marked so, and not on the contrasts."""

    @model_validator(mode="after")
    def _two_arms(self) -> Self:
        if self.arm is not None and self.arm == self.control:
            raise ValueError(f"a gate needs two different arms, not {self.arm!r} twice")
        return self


class Tiers(Frozen):
    """The arms that run one tier each. From their rows, policies that mix tiers are estimated."""

    small: str
    mid: str
    frontier: str


class Composition(Frozen):
    """Two arms with one change each, and the arm with both."""

    first: str
    second: str
    both: str


class Design(Frozen):
    """The contrasts, gates and looks of an analysis."""

    control: str
    contrasts: tuple[Pair, ...] = ()
    """The registered contrasts, which share `alpha`. By default, every other arm against `control`."""
    margin: float = Field(default=0.05, gt=0, lt=1)
    alpha: float = Field(default=0.05, gt=0, lt=0.5)
    fixed_tasks: bool = False
    """Claim quality for these tasks alone, and not for others like them. Repeats can then narrow it."""
    on_these_tasks: bool = False
    """Claim both cost and quality for these tasks alone, whatever `fixed_tasks` says."""
    gates: tuple[Gate, ...] = ()
    looks: tuple[Annotated[float, Field(gt=0, lt=1)], ...] = Field(default=(), max_length=10)
    """The shares of the blocks after which the run is analysed, and stopped if that settles it."""
    spending: float = Field(default=2.0, ge=0.5, le=4)
    """By share t of the blocks, alpha × t^spending is spent. A larger power keeps more for the end."""
    futility: float | None = Field(default=None, gt=0)
    """A look gives up on a contrast whose estimated cost ratio is at least this."""
    tiers: Tiers | None = None
    composition: Composition | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if list(self.looks) != sorted(set(self.looks)):
            raise ValueError("looks must rise, as in [0.33, 0.67]")
        for gate in self.gates:
            if gate.arm == self.control and gate.control is None:
                raise ValueError(f"the gate {gate.name!r} compares {gate.arm!r} with itself")
        return self

    def stages(self, blocks: int) -> list[int]:
        """How many blocks have run at each look. The last is all of them."""
        early = {round(share * blocks) for share in self.looks}
        return [*sorted(count for count in early if 0 < count < blocks), blocks]

    def arms(self) -> set[str]:
        """Every arm that the design names."""
        named: list[Pair | Gate] = [*self.contrasts, *self.gates]
        roles = (name for group in (self.tiers, self.composition) if group for _, name in group)
        return {self.control, *roles, *(name for item in named for name in (item.arm, item.control) if name)}

    def gated(self, gate: Gate, arms: Iterable[str]) -> list[Pair]:
        """The contrasts that a gate applies to."""
        control = gate.control or self.control
        names = [gate.arm] if gate.arm else arms
        return [Pair(arm=arm, control=control) for arm in names if arm != control]

    def primary(self, arms: Iterable[str]) -> list[Pair]:
        """The contrasts that share `alpha`: those registered, and those whose interval a gate reads."""
        arms = list(arms)
        pairs = list(self.contrasts) or [Pair(arm=a, control=self.control) for a in arms if a != self.control]
        for gate in self.gates:
            if any(check.bound == "interval" for check in gate.require):
                pairs += self.gated(gate, arms)
        return list(dict.fromkeys(pairs))
