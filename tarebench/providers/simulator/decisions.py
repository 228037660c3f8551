"""How the simulated provider answers a request for a decision.

It takes the recorded step while the context still holds the word on which that step is supposed to rest. If
the word is gone it looks it up, where a tool offers that, and otherwise guesses.
"""

import random
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from tarebench.core.models import Json
from tarebench.providers.simulator.policy import HANDLE, Behaviour, PlantedEffect, Policy, Turn
from tarebench.wire import DEFAULT_WIRE, Wire
from tarebench.wire.anthropic.messages import layout, of_type, text_of
from tarebench.wire.anthropic.tags import key_in

Grader = Literal["model", "oracle", "null", "flip"]

_NOISE = 0.03
"""How often the simulated model strays with all that it needs before it."""
_OF_THE_NEWEST = 0.6
"""How often a step rests on the newest result, and not on any one of them."""


@dataclass(frozen=True)
class Script:
    """What the simulator knows of one request, beside what the request says."""

    case: str
    arm: str
    grader: Grader
    messages: list[Json]
    """The whole context."""
    recorded: Json
    """The arguments of the decision that the recorded agent made."""


class DecisionPolicy(Policy):
    def __init__(self, behaviour: Behaviour, scripts: Mapping[str, Script], seed: int) -> None:
        super().__init__(behaviour)
        self._effects, self._scripts, self._seed = behaviour.effects, scripts, seed

    def reply(self, request: Json, model: str, wire: Wire = DEFAULT_WIRE) -> Turn:
        key = key_in(request) or ""
        script, (decide, *others) = self._scripts[key], request["tools"]
        effect = self._effects.get(script.arm, PlantedEffect())
        rng = random.Random(f"{key}/{len(request['messages'])}")
        menu = decide["input_schema"]["properties"]["action"]["enum"]
        wrong = [action for action in menu if action != script.recorded["action"]]
        calls = [(decide["name"], {"action": rng.choice(wrong), "target": ""})]
        informed = self._informed(script, request)
        if script.grader == "null":
            calls = [(decide["name"], {"action": menu[0], "target": ""})]
        elif informed and (script.grader != "model" or rng.random() >= _NOISE - effect.solve):
            calls = [(decide["name"], script.recorded)]
        elif not informed and script.grader == "model" and others:
            calls = [(others[0]["name"], {"handle": handle}) for handle in _unopened(request)] or calls
        content = [
            {"type": "tool_use", "id": f"toolu_{rng.getrandbits(96):024x}", "name": name, "input": arguments}
            for name, arguments in calls
        ]
        return Turn(content, " ".join(["thinking"] * 40), effect.cost)

    def _informed(self, script: Script, request: Json) -> bool:
        if script.grader == "flip":
            return bool(request["messages"] == script.messages)
        if script.grader != "model":
            return len(request["messages"]) >= len(script.messages)
        rng = random.Random(f"{self._seed}/{script.case}")
        results = [text_of(result.get("content")) for result in of_type(script.messages, "tool_result")]
        source = results[-1] if rng.random() < _OF_THE_NEWEST else rng.choice(results)
        clue = rng.choice(re.findall(r"\w{4,}", source) or [source])
        seen = (text_of(b.get("content")) for _, b in layout(request) if b.get("type") == "tool_result")
        return any(clue in text for text in seen)


def _unopened(request: Json) -> list[str]:
    """The handles that the context shows, and that the model has not yet asked for."""
    asked = {call["input"].get("handle") for call in of_type(request["messages"], "tool_use")}
    texts = (text_of(result.get("content")) for result in of_type(request["messages"], "tool_result"))
    return sorted({handle for text in texts for handle in HANDLE.findall(text)} - asked)
