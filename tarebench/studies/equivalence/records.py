"""What a run of the study is, and what it saves."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from tarebench.analysis.migration import Rules
from tarebench.core.endings import Ending
from tarebench.core.experiment import Effort, Limits, Name, Trial
from tarebench.core.kinds import Spec
from tarebench.core.lock import Registration
from tarebench.core.models import Frozen, Stored
from tarebench.core.prices import Catalog
from tarebench.providers.simulator.decisions import Grader
from tarebench.studies.equivalence.cases import Decision

GraderName = Annotated[Grader, BeforeValidator(lambda name: "null" if name is None else name)]
"""YAML reads the word null as no value."""


class Variant(Frozen):
    """One of the experiment's arms."""

    model: str
    effort: Effort | None = None
    grader: GraderName = "model"
    """Any other is a fake, played by the simulated provider."""


class EquivalenceDesign(Frozen):
    """All that can change an answer, beside the cases and the harness."""

    arms: dict[Name, Variant] = Field(min_length=1)
    analysis: Rules
    compressor: Spec
    max_tokens: int
    control_chars: int
    limits: Limits
    """For each view."""
    repeats: int = Field(ge=1, le=100)
    seed: int


class CaseInfo(Frozen):
    run: str
    held_out: bool
    digest: str


class EquivalenceManifest(Stored):
    """Written before the first call."""

    experiment: Name
    hypothesis: str
    study: Spec
    created_at: datetime
    design: EquivalenceDesign
    suite: Spec
    cases: dict[str, CaseInfo]
    views: tuple[str, ...]
    provider: Spec
    upstream: Literal["simulated", "unverified", "real"]
    versions: dict[str, str]
    prices: Catalog
    explanations: dict[str, str] = Field(default_factory=dict)
    """By candidate. They are written after the run, so they are no part of what it is."""
    registration: Registration | None = None
    rerun: str = ""


class Answer(Stored):
    """One view, answered. It may quote the recording, so it is never published."""

    trial: Trial
    view: str
    attempt: int
    harness: str
    ending: Ending
    """A fault means that the provider will not take this case, which then leaves every arm."""
    decision: Decision | None
    recorded: Decision
    acted: bool
    """Whether the compressor changed the request."""
