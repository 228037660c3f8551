"""How often a router's guess matches a label."""

from pathlib import Path

from pydantic import ConfigDict

from tarebench.analysis.summary import estimate
from tarebench.core.errors import InputError
from tarebench.core.models import Json, Stored
from tarebench.interventions import SpawnRequest
from tarebench.interventions.classifier import TIERS, Tier
from tarebench.interventions.router import Router
from tarebench.stats.rates import wilson
from tarebench.store.rows import parse


class Labelled(Stored):
    model_config = ConfigDict(extra="ignore")

    prompt: str
    tier: Tier
    sensitive: bool = False


def measure(router: Router, path: Path) -> Json:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    lines = enumerate(path.read_text(encoding="utf-8-sig", errors="replace").split("\n"), 1)
    prompts = [
        parse(Labelled, line.encode(), f"{path}, line {number}") for number, line in lines if line.strip()
    ]
    # From the frontier tier every guess is a downshift, so the guardrails are measured too.
    rows = [
        (p, _guess(router, p.prompt), router.decide(SpawnRequest(prompt=p.prompt), "frontier")[0])
        for p in prompts
    ]
    guessed = [guess == p.tier for p, guess, _ in rows if guess]
    return {
        "prompts": len(rows),
        "accuracy": _share([guess == p.tier for p, guess, _ in rows]),
        "abstentions": _share([guess is None for _, guess, _ in rows]),
        "confident_errors": _share([guess not in (None, p.tier) for p, guess, _ in rows]),
        "accuracy_when_confident": _share(guessed),
        "sent_too_low": _share(
            [TIERS.index(sent or "frontier") < TIERS.index(p.tier) for p, _, sent in rows]
        ),
        "sensitive_downshifted": _share(
            [sent not in (None, "frontier") for p, _, sent in rows if p.sensitive]
        ),
    }


def _guess(router: Router, prompt: str) -> Tier | None:
    try:
        return router.guess(prompt)
    except ValueError as error:
        raise InputError(f"The router's command failed: {error}") from None


def _share(flags: list[bool]) -> Json:
    return {
        "count": sum(flags),
        "of": len(flags),
        **estimate(wilson(sum(flags), len(flags)), "Wilson").model_dump(),
    }
