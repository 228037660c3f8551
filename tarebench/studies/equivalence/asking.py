"""Getting one decision through the gateway."""

import json
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from typing import NamedTuple
from urllib.parse import urlsplit

from tarebench.core.endings import Ending
from tarebench.core.errors import Fault
from tarebench.core.experiment import Trial
from tarebench.core.models import Json, digest
from tarebench.gateway import Gateway, Session
from tarebench.studies.equivalence import harness, views
from tarebench.studies.equivalence.cases import Case, Decision
from tarebench.studies.equivalence.records import Answer, EquivalenceManifest
from tarebench.wire import DEFAULT_WIRE, encode
from tarebench.wire.base import STOP_ENDINGS

_WIRE = DEFAULT_WIRE
_TRIES = 2
"""A reply that holds no decision gets one reminder."""


class Question(NamedTuple):
    case: Case
    trial: Trial
    view: str

    def key(self, seed: int) -> str:
        return digest([seed, self.trial.id, self.view])[:12]

    def answered(
        self, attempt: int, ending: Ending, decision: Decision | None = None, acted: bool = False
    ) -> Answer:
        return Answer(
            trial=self.trial,
            view=self.view,
            attempt=attempt,
            harness=harness.version(),
            ending=ending,
            decision=decision,
            recorded=self.case.recorded,
            acted=acted,
        )


class Asker:
    def __init__(self, manifest: EquivalenceManifest, gateway: Gateway) -> None:
        self._design, self._gateway = manifest.design, gateway
        self._forces = {name: model.forced_tool_choice for name, model in manifest.prices.models.items()}
        self._accepts: dict[str, bool] = {}
        """For each arm, whether the provider took its latest uncompressed request."""

    def ask(self, question: Question, attempt: int) -> Answer:
        """Raises Fault if the world got in the way. A grader that does not decide has still answered."""
        (case, trial, name), design = question, self._design
        view = views.VIEWS[name]
        scoped = [views.Scoped.of(design.compressor, view, case)] if view.scope else []
        session = Session(trial, attempt, question.key(design.seed), design.limits, scoped)
        with self._gateway.open(session):
            ending, decision, complaint = self._converse(session, question)
        acted = any(each.actions for each in scoped)
        if not acted and name != "control":
            self._accepts[trial.arm] = ending != Ending.TOOL_CRASH
        if session.ending and not decision:
            ending, complaint = session.ending, session.detail
        elif ending == Ending.TOOL_CRASH and not (acted and self._accepts.get(trial.arm)):
            # Nothing shows that the compressor is to blame. Scored, a bad set-up would look like a loss.
            ending, complaint = Ending.REQUEST_REJECTED, f"the provider refused a request: {complaint}"
        if ending.is_fault:
            raise Fault(ending, complaint or str(ending))
        return question.answered(attempt, ending, decision, acted)

    def _converse(self, session: Session, question: Question) -> tuple[Ending, Decision | None, str]:
        arm = self._design.arms[question.trial.arm]
        request = views.request(question.case, question.view, self._design.control_chars)
        request = _WIRE.with_model(request, arm.model, self._design.max_tokens, arm.effort)
        for _ in range(_TRIES):
            status, reply = self._choose(session, request, question.view)
            if status != 200:
                complaint = session.rejection or f"status {status}"
                oversized = status == 413 or _WIRE.too_long(complaint)
                return Ending.CONTEXT_LIMIT if oversized else Ending.TOOL_CRASH, None, complaint
            if (stop := _WIRE.stop_reason(reply)) in STOP_ENDINGS:
                return STOP_ENDINGS[stop], None, ""
            if decision := _decision(reply, question.case):
                return Ending.FINISHED, decision, ""
            request = _reminded(request, reply)
        return Ending.FINISHED, None, ""

    def _choose(self, session: Session, request: Json, view: str) -> tuple[int, Json]:
        """With the choice of tool forced, unless the model is known to refuse that or does so now."""
        if self._forces[request["model"]]:
            choice = (
                ("any", None) if views.VIEWS[view].expand else ("tool", harness.prompts()["tool"]["name"])
            )
            status, reply = self._post(session, _WIRE.with_tool_choice(request, *choice), view)
            if status != 400 or not any(sign in str(reply).lower() for sign in ("tool_choice", "forced")):
                return status, reply
            self._forces[request["model"]] = False
        return self._post(session, _WIRE.with_tool_choice(request, "auto"), view)

    def _post(self, session: Session, request: Json, view: str) -> tuple[int, Json]:
        headers = _WIRE.client_headers(session.token) | {"x-tarebench-thread": view}
        try:
            with closing(HTTPConnection(urlsplit(self._gateway.url).netloc)) as connection:
                connection.request("POST", _WIRE.path, encode(request), headers)
                response = connection.getresponse()
                body = response.read()
        except (OSError, HTTPException) as error:
            raise Fault(Ending.ENGINE_FAULT, f"the gateway did not answer: {error}") from None
        if response.status != 200:
            return response.status, {"error": body.decode(errors="replace")}
        return 200, json.loads(body)


def _decision(reply: Json, case: Case) -> Decision | None:
    # After either of these stops, a call may be partial.
    if _WIRE.stop_reason(reply) in ("max_tokens", "schema_enforcement_failed"):
        return None
    for call in _WIRE.tool_calls(reply):
        arguments = call.get("input")
        ours = call.get("name") == harness.prompts()["tool"]["name"] and isinstance(arguments, dict)
        if ours and call["input"].get("action") in case.actions:
            target = str(call["input"].get("target", ""))[:2000].encode(errors="replace").decode()
            return Decision(action=call["input"]["action"], target=target)
    return None


def _reminded(request: Json, reply: Json) -> Json:
    if _WIRE.stop_reason(reply) not in ("end_turn", "tool_use") or not reply["content"]:
        return request
    reminder = harness.prompts()["reminder"]
    results = [_WIRE.tool_result(call, reminder, failed=True) for call in _WIRE.tool_calls(reply)]
    turns = _WIRE.exchange(reply, results) + ([] if results else [_WIRE.user_turn(reminder)])
    return _WIRE.with_turns(request, _WIRE.turns(request) + turns)
