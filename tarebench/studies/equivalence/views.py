"""The seven views of a case, and the request that shows one."""

from typing import Literal, NamedTuple

from pydantic import PrivateAttr

from tarebench.core.errors import InputError
from tarebench.core.kinds import Spec
from tarebench.core.models import Json
from tarebench.interventions import INTERVENTIONS, RequestIntervention
from tarebench.interventions.base import WIRE
from tarebench.studies.equivalence.cases import Case
from tarebench.studies.equivalence.harness import prompts
from tarebench.wire import DEFAULT_WIRE

MAX_LOOK_UPS = 40


class View(NamedTuple):
    column: str
    """The rate that compares it with `full`."""
    scope: Literal["newest", "served"] | None = None
    expand: bool = False


VIEWS = {
    "full": View(""),
    "full_again": View("self_consist_act"),
    "newest": View("equiv_distil_act", "newest"),
    "newest_expand": View("equiv_expand_act", "newest", expand=True),
    "served": View("equiv_served_act", "served"),
    "served_expand": View("equiv_served_expand_act", "served", expand=True),
    "control": View("trunc_detect"),
}


def compressor(spec: Spec) -> RequestIntervention:
    built = INTERVENTIONS.build(spec, "study.compressor")
    if not isinstance(built, RequestIntervention):
        raise InputError(f"study.compressor: {built.kind!r} does not act on requests, so it has no views.")
    return built


def asked_views(spec: Spec) -> list[str]:
    """With no tool to offer, a view with recovery is the one without, and is not paid for twice."""
    recovers = bool(compressor(spec).tools())
    return [name for name, view in VIEWS.items() if recovers or not view.expand]


class Scoped(RequestIntervention):
    """The compressor, held to one view."""

    inner: RequestIntervention
    only: frozenset[str] | None
    """The ids of the results that it may change. By default, it may change anything."""
    expand: bool

    _look_ups: int = PrivateAttr(default=0)

    @classmethod
    def of(cls, spec: Spec, view: View, case: Case) -> "Scoped":
        only = case.newest_results if view.scope == "newest" else None
        return cls(kind="view", inner=compressor(spec), only=only, expand=view.expand)

    def rewrite(self, request: Json) -> Json:
        changed = self.inner.rewrite(request)
        if self.only is not None:
            wire = WIRE.get()
            cut = {result.id: result.native for result in wire.results(changed) if result.id in self.only}
            held = wire.map_results(request, lambda result: cut.get(result.id, result.native))
            changed = wire.with_turns(changed, wire.turns(held))
        if changed != request:
            self.acted("request")
        return changed

    def tools(self) -> list[Json]:
        return self.inner.tools() if self.expand else []

    def answer(self, name: str, arguments: Json) -> str:
        self._look_ups += 1
        return self.inner.answer(name, arguments) if self._look_ups <= MAX_LOOK_UPS else prompts()["enough"]


def request(case: Case, view: str, control_chars: int) -> Json:
    """The system text, tools and messages. The gateway compresses them, as it would any agent's."""
    system, messages, tool = case.system, case.messages, prompts()["tool"]
    if view == "control":
        opening = DEFAULT_WIRE.user_turn(f"{case.opening[:control_chars]}…")
        system, messages = system[:control_chars], [opening]
    instructions = prompts()["system"] + prompts()["recovery"] * VIEWS[view].expand
    schema = {
        "type": "object",
        "properties": {
            "action": {"type": "string", "enum": case.actions, "description": tool["action"]},
            "target": {"type": "string", "description": tool["target"]},
        },
        "required": ["action", "target"],
        "additionalProperties": False,
    }
    decide = {
        "name": tool["name"],
        "description": tool["description"],
        "strict": True,
        "input_schema": schema,
    }
    return DEFAULT_WIRE.prompt(f"{system}\n\n{instructions}".strip(), [decide], messages)
