"""What tools removed from the requests of a whole arm, and what they claimed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self, get_args

from tarebench.core.records import Outcome
from tarebench.core.text import count
from tarebench.viewer.models import ArmTotals, PartTotal
from tarebench.viewer.recording import Recording
from tarebench.wire.base import Part

CHARS_PER_TOKEN = 4
ESTIMATE = (
    f"Tokens are estimates, at {CHARS_PER_TOKEN} characters each. They are not a saving: most would have "
    "been read cheaply from the cache, and a cut can cost extra steps. `tarebench report` gives the dollars."
)
PART_NAMES: dict[Part, str] = {
    "tool_output": "tool output",
    "system_prompt": "system prompt",
    "tool_definitions": "tool definitions",
    "thinking": "earlier thinking",
    "conversation": "other messages",
    "settings": "settings",
}


@dataclass
class Tally:
    """The sums of one trace, or of several."""

    calls: int = 0
    changed_calls: int = 0
    by_proxy: int = 0
    changes: Counter[Part] = field(default_factory=Counter)
    removed: Counter[Part] = field(default_factory=Counter)
    added: Counter[Part] = field(default_factory=Counter)
    all_calls: Counter[Part] = field(default_factory=Counter)
    problem: str | None = None

    @classmethod
    def of(cls, recording: Recording) -> Self:
        tally, sizes = cls(problem=recording.problem), {}
        for id, compared in recording.compared.items():
            for place, sent, seen in compared.differences:
                tally.changes[place.part] += 1
                # A text that is changed again, as when a cut output is later hidden, counts once.
                key = sent or (seen if place.part == "conversation" else ())
                sizes[place, key] = sum(piece.chars for piece in sent) - sum(piece.chars for piece in seen)
            if id in recording.replies and id not in recording.errors:
                tally.calls += 1
                tally.changed_calls += compared.differs
                tally.by_proxy += id in recording.by_proxy
                tally.all_calls.update(compared.removed_chars)
        for (place, _), size in sizes.items():
            (tally.removed if size > 0 else tally.added)[place.part] += abs(size)
        return tally

    def add(self, other: Self) -> None:
        self.calls += other.calls
        self.changed_calls += other.changed_calls
        self.by_proxy += other.by_proxy
        for name in ("changes", "removed", "added", "all_calls"):
            getattr(self, name).update(getattr(other, name))


def arm_totals(arm: str, trials: int, traced: Sequence[tuple[Tally, Outcome | None]]) -> ArmTotals:
    tally, actions, claims = Tally(), Counter[str](), []
    for each, outcome in traced:
        tally.add(each)
        if outcome:
            actions.update(outcome.actions)
            claims += [outcome.claims["tokens_saved"]] if "tokens_saved" in outcome.claims else []
    parts = tuple(
        PartTotal(
            part=part,
            changes=tally.changes[part],
            removed_chars=tally.removed[part],
            added_chars=tally.added[part],
            net_tokens=round((tally.removed[part] - tally.added[part]) / CHARS_PER_TOKEN),
            net_tokens_all_calls=round(tally.all_calls[part] / CHARS_PER_TOKEN),
        )
        for part in get_args(Part)
        if tally.changes[part]
    )
    return ArmTotals(
        arm=arm,
        trials=trials,
        traced=len(traced),
        calls=tally.calls,
        changed_calls=tally.changed_calls,
        parts=parts,
        claimed_tokens=sum(claims) if claims else None,
        actions=dict(+actions),
        sentences=tuple(_sentences(tally, parts, claims, +actions)) if traced else ("No trial has a trace.",),
    )


def _sentences(
    tally: Tally, parts: Sequence[PartTotal], claims: list[float], actions: Counter[str]
) -> Iterator[str]:
    calls = count(tally.calls, "call")
    if parts:
        yield f"The model saw something other than what the agent sent in {tally.changed_calls:,} of {calls}."
    else:
        yield f"The model saw what the agent sent, in all {calls}."
    for verb, sign in (("removed", 1), ("added", -1)):
        sizes = {each.part: size for each in parts if (size := sign * each.net_tokens_all_calls) > 0}
        if total := sum(sizes.values()):
            shares = (
                f"{sizes[p] / total:.0%} {PART_NAMES[p]}" for p in sorted(sizes, key=lambda p: -sizes[p])
            )
            yield f"Over all calls the tool {verb} about {count(total, 'token')}: {', '.join(shares)}."
    if parts and "tool_output" not in tally.changes:
        yield "It changed no tool output."
    if actions and not parts:
        yield (
            f"A tool is recorded as acting ({', '.join(actions)}). A trace does not show what a tool does "
            "inside the sandbox, or to cache markers."
        )
    if tally.by_proxy:
        yield f"A proxy made {count(tally.by_proxy, 'call')} that no request of the agent's matches."
    if claims:
        same = f", the same {claims[0]:,.0f} in each of {len(claims):,} trials"
        same = same if len(claims) > 1 and len(set(claims)) == 1 else ""
        yield f"The tool claims to have saved {sum(claims):,.0f} tokens{same}."
