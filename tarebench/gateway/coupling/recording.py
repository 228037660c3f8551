"""A control's trace, as the turns and replies that an arm can follow."""

from collections import defaultdict
from dataclasses import dataclass, field

from tarebench.core.errors import InputError
from tarebench.core.models import Json
from tarebench.core.records import Call
from tarebench.traces import SentRequest
from tarebench.traces.reader import notes_in, trace_in


@dataclass(eq=False)
class Answer:
    """The provider's last word on one of the control's requests: a message, or a refusal of the request."""

    request: Json
    """As it went upstream, with the control's tag."""
    calls: list[Call]
    """Every try. All but the last failed."""
    message: Json | None
    refusal: str | None
    seconds_left: float
    turns_before: int
    """How many turns the agent had begun when this came."""


@dataclass(eq=False)
class Turn:
    """One request of the control's agent. It has several answers if the gateway asked again."""

    sent: SentRequest
    workspace: str | None
    answers: list[Answer] = field(default_factory=list)


@dataclass
class Recording:
    tag: str
    turns: list[Turn]
    unanswered: list[Call]
    """The failed tries of requests that were then given up."""
    workspace: str | None
    """As the agent left it."""


def read_recording(data: bytes) -> Recording | None:
    """None if the trace is damaged, ends early, or is not that of a coupled run's control."""
    lines = data.splitlines(keepends=True)
    try:
        trace, notes = trace_in(lines, "The control's trace"), notes_in(lines)
    except InputError:
        return None
    if not notes or "tag" not in notes[-1]:
        return None
    turns: list[Turn] = []
    by_sent: dict[int, Turn] = {}
    tries: dict[int | None, list[Call]] = defaultdict(list)
    for note in notes[:-1]:
        if "call" not in note:
            turns.append(Turn(trace.sent[note["sent"]], note["workspace"]))
            by_sent[note["sent"]] = turns[-1]
            continue
        call = Call.model_validate(note["call"])
        tries[call.request].append(call)
        if call.answered or note["refusal"] is not None:
            calls = tries.pop(call.request)
            # After a broken stream the agent asks again. An arm, whose stream is whole, asks only once.
            first, last = trace.calls[calls[0].id], trace.calls[call.id]
            assert first.sent
            by_sent[first.sent.id].answers.append(
                Answer(first.request, calls, last.reply, note["refusal"], note["seconds_left"], len(turns))
            )
    unanswered = [call for calls in tries.values() for call in calls]
    return Recording(notes[-1]["tag"], turns, unanswered, notes[-1]["workspace"])
