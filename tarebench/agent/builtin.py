"""A short tool loop, in any format. The gateway enforces its limits, and retries refused calls."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from string import Template
from typing import TYPE_CHECKING, Any

import yaml
from pydantic import Field

from tarebench.agent.base import Agent, Assignment
from tarebench.agent.tools import ToolError, argument, bash, edit
from tarebench.core.endings import Ending
from tarebench.core.installed import shipped
from tarebench.core.models import Json, digest
from tarebench.core.prices import WireName
from tarebench.wire import DEFAULT_WIRE, WIRES_BY_NAME, Wire
from tarebench.wire.base import STOP_ENDINGS

if TYPE_CHECKING:
    from anthropic import Anthropic

_WORK_TOOLS = ("bash", "str_replace_editor")
_MAX_TOKENS = 16_000
_MAX_TOKENS_AT = {"xhigh": 64_000, "max": 64_000}
"""At these efforts, thinking alone can use up a smaller limit."""
_MAX_BREAKS = 30
"""For one request. The gateway ends the trial sooner, unless a proxy is what breaks the stream."""
_MAX_SERVER_ERRORS = 3
"""For one request. They come from a proxy, which may have been given a broken stream."""


@cache
def _prompts() -> Json:
    return dict(yaml.safe_load(shipped("agents", "builtin", "prompts.yaml").read_bytes()))


def _say(name: str, **values: str) -> str:
    return Template(_prompts()[name]).substitute(values)


class Builtin(Agent):
    max_tokens: int | None = Field(default=None, ge=1)
    """None sets it by each call's effort."""
    command_timeout_s: float = Field(default=120, gt=0)
    output_cap: int = Field(default=40_000, ge=100)
    """Bytes of a tool's output that reach the model."""
    caching: bool = True
    delegation: bool = False
    subagent_model: str | None = None
    """Pins subagents to a model. Otherwise they take their parent's, unless a router chooses."""
    wire: WireName | None = None
    """The format of its calls. None takes the one that the provider serves each model in."""

    def versions(self) -> dict[str, str]:
        return {"builtin_prompts": digest(_prompts())[:16]}

    def models(self) -> set[str]:
        return {self.subagent_model} if self.subagent_model else set()

    def takes(self) -> set[str]:
        return super().takes() | {"wrapper"}

    def work(self, job: Assignment) -> Ending:
        prompt = _say("task", prompt=job.prompt)
        if job.test_command:
            prompt += _say("tests", command=job.test_command)
        with _connect(job) as client:
            if job.plan_model:
                planner = _Thread(self, job, client, f"{job.thread}:plan", job.plan_model, job.effort)
                ending, plan = planner.run(f"{prompt}\n{_say('plan')}", (*_WORK_TOOLS, "submit_plan"))
                if ending != Ending.FINISHED:
                    return ending
                prompt += f"\n{_say('execute', plan=plan)}"
            tools = (*_WORK_TOOLS, "delegate") if self.delegation else _WORK_TOOLS
            return _Thread(self, job, client, job.thread, job.model, job.effort).run(prompt, tools)[0]


def _connect(job: Assignment) -> "Anthropic":
    import httpx2
    from anthropic import Anthropic

    # The SDK would add these headers even though the key and the address are given.
    os.environ.pop("ANTHROPIC_CUSTOM_HEADERS", None)
    # There is no TLS on a Unix socket, and loading certificates takes longer than a call.
    http = httpx2.Client(transport=httpx2.HTTPTransport(uds=str(job.socket), verify=False), trust_env=False)
    return Anthropic(
        api_key=job.token, base_url="http://gateway", http_client=http, max_retries=0, timeout=None
    )


@dataclass(frozen=True)
class _Thread:
    """One conversation with one model."""

    agent: Builtin
    job: Assignment
    client: "Anthropic"
    name: str
    model: str
    effort: str | None

    @property
    def wire(self) -> Wire:
        return WIRES_BY_NAME[self.agent.wire] if self.agent.wire else self.job.wire(self.model)

    def run(self, prompt: str, tools: tuple[str, ...]) -> tuple[Ending, str]:
        """How the conversation ended, and the model's last text."""
        from anthropic import APIStatusError

        messages = [self.wire.user_turn(prompt, as_list=True)]
        self.job.transcript.append(
            {"thread": self.name, "model": self.model, "wire": self.wire.name, "messages": messages}
        )
        while True:
            try:
                reply = self._request(messages, tools)
            except APIStatusError as error:
                if error.status_code == 413 or self.wire.too_long(error.response.text):
                    return Ending.CONTEXT_LIMIT, ""
                raise
            if reply is None:
                return Ending.CONTEXT_LIMIT, ""
            stop = self.wire.stop_reason(reply)
            if stop in STOP_ENDINGS:
                return STOP_ENDINGS[stop], ""
            if stop == "schema_enforcement_failed":
                continue
            calls = self.wire.tool_calls(reply)
            messages += self.wire.returnable(reply)
            if plans := [call for call in calls if call["name"] == "submit_plan" and "submit_plan" in tools]:
                return Ending.FINISHED, str(plans[0]["input"].get("plan", ""))
            if calls:
                # The last call of a reply that ran out of tokens may be incomplete.
                cut = calls[-1] if stop == "max_tokens" else None
                messages += self.wire.results_turns([self._use(call, tools, call is cut) for call in calls])
            elif stop == "max_tokens":
                messages.append(self.wire.user_turn("Your reply was cut off. Go on, in smaller steps."))
            elif stop != "pause_turn":
                return Ending.FINISHED, self.wire.text(reply)

    def _request(self, messages: list[Json], tools: tuple[str, ...]) -> Json | None:
        system = _prompts()["system"] + (f"\n{self.job.instructions}" if self.job.instructions else "")
        effort = self.effort if self.effort in self.job.catalog.models[self.model].efforts else None
        limit = self.agent.max_tokens or _MAX_TOKENS_AT.get(effort or "", _MAX_TOKENS)
        offered = [{"name": name, **_prompts()["tools"][name]} for name in tools]
        request = self.wire.prompt(system, offered, messages, cache=self.agent.caching)
        return self._send(self.wire.with_model(request, self.model, limit, effort) | {"stream": True})

    def _send(self, request: Json) -> Json | None:
        """The reply to a request, which is sent again if its stream breaks off. None if it is too long."""
        import httpx2
        from anthropic import APIConnectionError, APIStatusError, Omit

        options: Any = {"headers": {"x-tarebench-thread": self.name}}
        if self.wire is not DEFAULT_WIRE:  # The SDK is then only the HTTP client.
            theirs = dict.fromkeys(("x-api-key", DEFAULT_WIRE.version_header), Omit())
            options["headers"] |= theirs | self.wire.client_headers(self.job.token)
        server_errors = 0
        for _ in range(_MAX_BREAKS):
            try:
                answer = self.client.post(
                    self.wire.path, body=request, cast_to=httpx2.Response, options=options
                )
            except APIConnectionError:
                continue
            except APIStatusError as error:
                server_errors += 1
                if error.status_code < 500 or server_errors == _MAX_SERVER_ERRORS:
                    raise
                continue
            # The reply stays plain JSON, so that it goes back exactly as it came.
            if not answer.headers.get("content-type", "").startswith("text/event-stream"):
                return dict(json.loads(answer.content))
            reader = self.wire.reader()
            with suppress(ValueError):
                reader.feed(answer.content)
            if reader.complete and not reader.error:
                return reader.message
            if self.wire.too_long(str(reader.error)):
                return None
            status = self.wire.status_of(reader.error) if reader.error else None
            if status in (400, 413, 422):
                raise ValueError(f"the provider refused the request: {reader.error}")
        raise ConnectionError(f"the reply broke off {_MAX_BREAKS} times in a row")

    def _use(self, call: Json, tools: tuple[str, ...], cut: bool) -> Json:
        timeout = min(self.agent.command_timeout_s, max(self.job.seconds_left(), 0))
        try:
            if cut:
                raise ToolError("Your reply was cut off, so this call was not run. Make it smaller.")
            if call["name"] not in tools or not isinstance(call["input"], dict):
                raise ToolError(f"Call one of these tools, with an object as input: {', '.join(tools)}.")
            if call["name"] == "delegate":
                text = self._delegate(argument(call["input"], "prompt"))
            elif call["name"] == "bash":
                command = self.job.wrap(argument(call["input"], "command"))
                text = bash(self.job.sandbox, {"command": command}, timeout, self.agent.output_cap)
            else:
                text = edit(self.job.sandbox, call["input"], timeout, self.agent.output_cap)
        except ToolError as error:
            return self.wire.tool_result(call, str(error), failed=True)
        return self.wire.tool_result(call, text if text.strip() else "(no output)")

    def _delegate(self, prompt: str) -> str:
        pinned, name = self.agent.subagent_model, f"sub-{len(self.job.spawns) + 1}"
        spawn = self.job.spawn(name, prompt, pinned or self.model, self.effort, pinned=pinned is not None)
        child = _Thread(self.agent, self.job, self.client, spawn.thread, spawn.chosen_model, spawn.effort)
        ending, report = child.run(_say("subagent", prompt=prompt), _WORK_TOOLS)
        if ending != Ending.FINISHED:
            raise ToolError(f"The subagent stopped early: {ending}.")
        return report
