"""Guessing from a task's text which tier of model it needs."""

import json
import os
import re
import subprocess
from functools import cache
from typing import Literal

import yaml
from pydantic import ConfigDict, Field

from tarebench.core.installed import shipped
from tarebench.core.models import Frozen, Json

Tier = Literal["small", "mid", "frontier"]
TIERS: tuple[Tier, ...] = ("small", "mid", "frontier")
MAX_PROMPT_CHARACTERS = 20_000
_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


class Guess(Frozen):
    model_config = ConfigDict(extra="ignore")

    tier: Tier | None
    """None to abstain."""
    confidence: float = Field(default=1, ge=0, le=1)


@cache
def cues() -> Json:
    """Every pattern, weight and threshold that decides a guess."""
    written: Json = yaml.safe_load(shipped("agents", "router", "cues.yaml").read_bytes())
    # Pairs, because the masks apply in order and a digest ignores the order of keys.
    return {**written, "masks": list(written["masks"].items()), "longest": MAX_PROMPT_CHARACTERS}


def shows(cue: str, prompt: str) -> bool:
    """Whether the prompt is `sensitive` or `complex`, or has any cue of the tier so named.

    A prompt too long to read shows every cue, so that it is never taken for a harmless one.
    """
    if len(prompt) > MAX_PROMPT_CHARACTERS:
        return True
    if cue == "sensitive":
        return _sensitive(prompt)
    scores = _scores(prompt)
    return bool(scores["frontier"] >= cues()["complex_from"] if cue == "complex" else scores[cue])


def classify(prompt: str) -> Guess:
    if len(prompt) > MAX_PROMPT_CHARACTERS:
        return Guess(tier=None)
    scores = _scores(prompt)
    small, mid, frontier = (scores[tier] for tier in TIERS)
    share = cues()["lower_tier_share"]
    tier: Tier
    if frontier >= cues()["complex_from"]:
        tier, lead = "frontier", frontier - share * max(small, mid)
    elif mid >= small:
        tier, lead = "mid", mid - share * small - frontier
    else:
        tier, lead = "small", small - mid - frontier
    margin = cues()["margin"][tier]
    if lead < margin:
        return Guess(tier=None)
    # Two thirds at the margin, rising towards one.
    return Guess(tier=tier, confidence=lead / (lead + margin / 2))


def _scores(prompt: str) -> dict[str, int]:
    # A line break ends a clause, as in a list or a ticket.
    text = " ; ".join(_plain(line) for line in prompt.splitlines() if line.strip())
    for name, pattern in cues()["masks"]:
        text = _compiled(pattern).sub(name, text)
    return {
        tier: sum(
            weight * min(len(set(_words(pattern).findall(text))), cues()["most_matches"][tier])
            for weight, pattern in weighted.items()
        )
        for tier, weighted in cues()["tiers"].items()
    }


def _sensitive(prompt: str) -> bool:
    spaced = prompt.replace("_", " ")
    for text in {_plain(spaced), _plain(_CAMEL_HUMP.sub(" ", spaced))}:
        if any(_words(pattern).search(text) for pattern in cues()["sensitive"].values()):
            return True
        for word, ordinary in cues()["ambiguous"].items():
            # Each use needs a reason of its own, or one harmless deletion would cover any other.
            if len(_words(word).findall(text)) > len(_words(ordinary).findall(text)):
                return True
    return False


def _plain(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split())


@cache
def _words(pattern: str) -> re.Pattern[str]:
    return _compiled(rf"(?<!\w)(?:{pattern})(?!\w)")


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    for name, term in cues()["terms"].items():
        pattern = pattern.replace(f"<{name}>", term)
    return re.compile(pattern.replace(" |", "|"))


def ask(command: tuple[str, ...], prompt: str, timeout: float) -> Guess:
    """Another router: `{"prompt": …}` on its standard input, a Guess as JSON on its standard output.

    Any failure is a ValueError.
    """
    # Nothing but PATH is inherited, so that it cannot spend with the user's key behind the meter's back.
    environment = {"PATH": os.environ.get("PATH", os.defpath)}
    question = json.dumps({"prompt": prompt}).encode()
    try:
        answer = subprocess.run(
            command, input=question, capture_output=True, timeout=timeout, env=environment, check=True
        )
    except (OSError, subprocess.SubprocessError) as error:
        raise ValueError(str(error)) from None
    return Guess.model_validate_json(answer.stdout)
