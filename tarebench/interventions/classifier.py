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
from tarebench.core.models import Frozen

Tier = Literal["small", "mid", "frontier"]
TIERS: tuple[Tier, ...] = ("small", "mid", "frontier")
MAX_PROMPT_CHARACTERS = 20_000
_BRIEF_WORDS = 80


class Guess(Frozen):
    model_config = ConfigDict(extra="ignore")

    tier: Tier | None
    """None to abstain."""
    confidence: float = Field(default=1, ge=0, le=1)


@cache
def cues() -> dict[str, str]:
    written = yaml.safe_load(shipped("agents", "router", "cues.yaml").read_bytes())
    return {name: pattern.replace(" |", "|") for name, pattern in written.items() if name != "schema"}


def shows(cue: str, prompt: str) -> bool:
    """A prompt too long to read shows every cue, so that it is never taken for a harmless one."""
    if len(prompt) > MAX_PROMPT_CHARACTERS:
        return True
    return re.search(cues()[cue], " ".join(prompt.replace("_", " ").split()), re.IGNORECASE) is not None


def classify(prompt: str) -> Guess:
    hard, small, mid = (shows(cue, prompt) for cue in ("complex", "small", "mid"))
    if hard:
        return Guess(tier=None if small else "frontier")
    if small == mid:
        return Guess(tier=None)
    # A long brief is seldom a small job, however it opens.
    return Guess(
        tier="small" if small else "mid", confidence=0.5 if len(prompt.split()) > _BRIEF_WORDS else 0.8
    )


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
