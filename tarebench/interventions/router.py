"""Choosing a subagent's model. The guardrails hold whichever classifier makes the guess."""

import shutil
from collections import Counter
from collections.abc import Sequence

from pydantic import Field, NonNegativeInt, PrivateAttr

from tarebench.core.errors import InputError
from tarebench.core.experiment import Effort
from tarebench.core.models import digest
from tarebench.core.prices import Catalog
from tarebench.core.records import Spawn
from tarebench.interventions import classifier
from tarebench.interventions.base import SpawnIntervention, SpawnRequest
from tarebench.interventions.classifier import TIERS, Tier


class Router(SpawnIntervention):
    small: str = "claude-haiku-5-5"
    mid: str = "claude-sonnet-5-5"
    frontier: str = "claude-opus-5-5"
    command: tuple[str, ...] = ()
    """A program that makes the guess, in place of the reference classifier."""
    timeout_s: float = Field(default=10, gt=0)
    min_confidence: float = Field(default=0.6, ge=0, le=1)
    floor: Tier = "small"
    quotas: dict[Tier, NonNegativeInt] = Field(default_factory=dict)
    """How many spawns of one trial may be sent to a tier."""
    efforts: dict[Tier, Effort] = Field(default_factory=dict)
    holdout: float = Field(default=0, ge=0, le=1)
    """The share of spawns left unrouted, as a control."""

    _sent: Counter[Tier] = PrivateAttr(default_factory=Counter)

    def check(self) -> None:
        if self.command and not shutil.which(self.command[0]):
            raise InputError(f"The router's command {self.command[0]!r} is not on PATH.")

    def versions(self) -> dict[str, str]:
        return {"router_cues": digest(classifier.cues())[:16]}

    def models(self) -> set[str]:
        return {self.small, self.mid, self.frontier}

    def guess(self, prompt: str) -> Tier | None:
        found = (
            classifier.ask(self.command, prompt, self.timeout_s)
            if self.command
            else classifier.classify(prompt)
        )
        return found.tier if found.confidence >= self.min_confidence else None

    def route(self, request: SpawnRequest, spawn: Spawn, catalog: Catalog) -> Spawn:
        models = {tier: catalog.resolve(getattr(self, tier)) for tier in TIERS}
        current = next((tier for tier in TIERS if models[tier] == spawn.chosen_model), None)
        tier, reason = self.decide(request, current)
        if tier is None:
            return spawn.model_copy(update={"reason": reason})
        self._sent[tier] += 1
        effort = self.efforts.get(tier, spawn.effort)
        taken = effort if effort in catalog.models[models[tier]].efforts else None
        return spawn.model_copy(update={"chosen_model": models[tier], "effort": taken, "reason": reason})

    def decide(self, request: SpawnRequest, current: Tier | None) -> tuple[Tier | None, str]:
        """The tier to use, or None to leave the spawn exactly as it was, and the reason."""
        if request.pinned:
            return None, "pinned"
        if current is None:
            return None, "unknown_tier"
        if int(digest(request.key)[:8], 16) < self.holdout * 16**8:
            return None, "holdout"
        try:
            guess = self.guess(request.prompt)
        except ValueError:
            return None, "router_failed"
        if guess is None:
            return None, "abstained"
        rank = TIERS.index
        if rank(guess) < rank(current):
            for guard in ("sensitive", "complex"):
                if classifier.shows(guard, request.prompt):
                    return None, guard
        wanted = max(guess, self.floor, key=rank)
        open_tiers = (
            t for t in TIERS[rank(wanted) :] if t not in self.quotas or self._sent[t] < self.quotas[t]
        )
        # Skipping a tier never leads above both the guess and what was asked for.
        tier = next((t for t in open_tiers if rank(t) <= max(rank(wanted), rank(current))), None)
        if tier != wanted:
            return tier, "quota"
        return tier, "floor" if tier != guess else "routed"

    def review(self, spawns: Sequence[Spawn]) -> None:
        for spawn in spawns:
            if spawn.rewritten and spawn.served_model == spawn.chosen_model:
                self.acted(spawn.thread)
