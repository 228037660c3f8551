"""The turns of a log that records each call's usage, and the conversation that they make."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tarebench.core.models import Json
from tarebench.importers.trajectories.base import Conversation, RecordedReply, Trajectory, infer_tools


@dataclass(eq=False)
class Turn:
    """Blocks are as `Conversation.clean` gives them."""

    role: str
    blocks: list[Json] = field(default_factory=list)
    reply: RecordedReply | None = None
    results: list[Json] = field(default_factory=list)
    """What the assistant's calls returned, which a log may write between the blocks of one reply."""


@dataclass
class Thread:
    """The turns of one conversation, in order."""

    name: str
    turns: list[Turn] = field(default_factory=list)
    system: str = ""
    tools: list[Json] = field(default_factory=list)

    @property
    def replies(self) -> list[RecordedReply]:
        return [turn.reply for turn in self.turns if turn.reply]

    def trajectory(self, start: Turn | None = None) -> Iterator[Trajectory]:
        """Nothing, if the model never answers. Turns before `start` are only history."""
        talk, found, first = Conversation(), {}, 0
        for turn in self.turns:
            talk.extend(turn.role, turn.blocks)
            if turn.reply and talk.messages and talk.messages[-1]["role"] == turn.role == "assistant":
                found[len(talk.messages) - 1] = turn.reply
            if turn is start:
                first = max(found, default=0)
            talk.extend("user", turn.results)
        if found:
            messages, reply = talk.finish(), found[min(found)]
            tools, first = self.tools or infer_tools([messages]), first or min(found)
            yield Trajectory(
                self.name, reply.source, self.system, tools, messages, reply.model or None, found, first
            )


class FirstFormat:
    """Harbor keeps an agent's own log beside its ATIF copy. Only the one that is met first counts."""

    def __init__(self) -> None:
        self._sources: dict[str, str] = {}

    def holds(self, reply: RecordedReply) -> bool:
        return self._sources.setdefault(reply.session, reply.source) == reply.source
