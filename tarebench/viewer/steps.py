"""An attempt's calls and its recording, joined into steps."""

import json
from collections import defaultdict
from itertools import accumulate

from tarebench.core.models import Json
from tarebench.core.prices import Catalog
from tarebench.core.records import Call
from tarebench.viewer.cache_breaks import CacheBreaks
from tarebench.viewer.comparison import ORDER, Difference, Place, text_of
from tarebench.viewer.diffs import diff
from tarebench.viewer.models import Change, Command, Step, Subagent
from tarebench.viewer.recording import Recording, Said


def encodable(text: object) -> str:
    """A model can write half of a surrogate pair, which UTF-8 cannot carry."""
    return str(text).encode(errors="replace").decode()


class Steps:
    """The builder of one attempt's steps."""

    def __init__(self, calls: list[Call], recording: Recording, prices: Catalog) -> None:
        self._calls, self._recording = calls, recording
        self._breaks = CacheBreaks(prices, self._label)
        self._origins: dict[str, tuple[int, str]] = {}
        """By a command's id: the step that gave it, and its tool."""
        self._changed_at: dict[str, list[int]] = defaultdict(list)
        for number, call in enumerate(calls, 1):
            for command in recording.replies.get(call.id, Said()).commands:
                self._origins.setdefault(str(command.get("id")), (number, str(command.get("name"))))
            for each in compared.differences if (compared := recording.compared.get(call.id)) else ():
                if each.place.kind == "result":
                    self._changed_at[each.place.name].append(number)
        spent = accumulate(call.known_usd for call in calls)
        self.steps = tuple(map(self._step, range(1, len(calls) + 1), calls, spent))

    def subagents(self) -> tuple[Subagent, ...]:
        threads: dict[str, list[Step]] = defaultdict(list)
        for step in self.steps:
            if step.subagent:
                threads[step.thread].append(step)
        return tuple(
            Subagent(
                thread=thread,
                models=tuple(dict.fromkeys(step.model for step in steps)),
                prompt=encodable(self._recording.prompts.get(thread, "")),
                first_step=steps[0].number,
                steps=len(steps),
                dollars=sum(step.dollars for step in steps),
            )
            for thread, steps in threads.items()
        )

    def _step(self, number: int, call: Call, spent: float) -> Step:
        recording = self._recording
        said, compared = recording.replies.get(call.id, Said()), recording.compared.get(call.id)
        error = recording.errors.get(call.id, call.error) if call.state == "ended" else "no end is recorded"
        return Step(
            number=number,
            call_id=call.id,
            shared=call.shared,
            thread=call.thread,
            subagent=call.by_subagent,
            purpose="proxy" if call.id in recording.by_proxy else call.purpose,
            model=call.served_model or call.sent_model,
            seconds=(call.started_at - self._calls[0].started_at).total_seconds(),
            latency_s=call.latency_s,
            waited_s=call.waited_s,
            error=error and encodable(error),
            stop_reason=call.stop_reason,
            text=encodable(said.text),
            commands=tuple(
                map(self._command, said.commands or ({"name": name} for name in call.tools_called))
            ),
            tokens=call.usage,
            context_tokens=max((charge.usage.prompt for charge in call.charges), default=0),
            dollars=call.known_usd,
            cost_known=call.cost_usd is not None,
            cumulative_dollars=spent,
            changes=tuple(map(self._change, _thinking_joined(compared.differences) if compared else ())),
            cache_break=self._breaks.add(call, compared),
        )

    def _command(self, call: Json) -> Command:
        id, given = str(call.get("id", "")), call.get("input", "")
        if isinstance(given, dict):
            names = given.keys() - {"description", "timeout", "yield_time_ms"}
            is_text = names in ({"command"}, {"cmd"}, {"input"}) and isinstance(given[min(names)], str)
            given = given[min(names)] if is_text else json.dumps(given, ensure_ascii=False)
        output = self._recording.outputs.get(id)
        return Command(
            id=encodable(id),
            tool=encodable(call.get("name")),
            input=encodable(given),
            output=output and encodable(output),
            changed_at=tuple(self._changed_at.get(id, ())),
        )

    def _change(self, difference: Difference) -> Change:
        place, sent, seen = difference
        origin = self._origins.get(place.name) if place.kind == "result" else None
        return Change(
            part=place.part,
            kind="edited" if sent and seen else "removed" if sent else "added",
            label=self._label(place),
            command_id=encodable(place.name) if place.kind == "result" else None,
            origin_step=origin[0] if origin else None,
            sent_chars=sum(piece.chars for piece in sent),
            seen_chars=sum(piece.chars for piece in seen),
            diff=diff(encodable(text_of(sent)), encodable(text_of(seen))),
        )

    def _label(self, place: Place) -> str:
        origin = self._origins.get(place.name)
        step = f"step {origin[0]} ({origin[1]})" if origin else "an earlier step"
        labels = {
            "result": f"the output of {step}",
            "call": f"the command of {step}",
            "thinking": "the model's earlier thinking",
            "tool": f"the definition of the tool {place.name}",
            "setting": ORDER if place.name == ORDER else f"the setting {place.name}",
            "text": "the system prompt"
            if place.part == "system_prompt"
            else f"a message of the {place.name}",
        }
        return encodable(labels[place.kind])


def _thinking_joined(differences: list[Difference]) -> list[Difference]:
    """One edit can make the gateway drop every earlier block of thinking. That is shown as one change."""
    if not (thinking := [each for each in differences if each.place.part == "thinking"]):
        return differences
    sent = tuple(piece for each in thinking for piece in each.sent)
    seen = tuple(piece for each in thinking for piece in each.seen)
    others = [each for each in differences if each.place.part != "thinking"]
    return [*others, Difference(thinking[0].place, sent, seen)]
