"""Any command as the agent. It runs in the task's container, whose only way out is the trial's bridge."""

import asyncio
import json
import math
import shlex
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Literal, Self

from aiohttp import web
from pydantic import model_validator

from tarebench.agent.base import Agent, Assignment
from tarebench.agent.extensions import environment
from tarebench.core.clock import monotonic
from tarebench.core.endings import Ending
from tarebench.core.errors import Fault
from tarebench.core.kit import Program, exports
from tarebench.core.models import Json
from tarebench.core.records import MAIN_THREAD
from tarebench.network.headers import THREAD_HEADER, refusal, thread_of
from tarebench.network.reverse_proxy import ReverseProxy
from tarebench.sandbox.bridge import API_URL, RELAY, bridge
from tarebench.sandbox.process import Process
from tarebench.wire import WIRES

KIT = "/kit"
# An agent that is told that its trial has ended gets this long to write down its own cost.
_GRACE_SECONDS = 3

Topics = Mapping[str, Callable[[str], str]]


class CommandError(Exception):
    """The agent exited with a failure."""


class Command(Program, Agent):
    """An agent that is a shell command."""

    wraps: bool = False
    """Whether it passes each shell command through `$TAREBENCH_ASK rewrite`, as a wrapper arm needs."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if len(self.sources) > 1:
            raise ValueError("name only one of image, build and files")
        return self

    def takes(self) -> set[str]:
        return {"env", "wrapper"} if self.wraps else {"env"}

    def work(self, job: Assignment) -> Ending:
        process = Process(job.sandbox)
        try:
            return self.work_in(process, job)
        finally:
            process.remove()

    def work_in(self, process: Process, job: Assignment) -> Ending:
        prompt = f"{job.instructions}\n\n{job.prompt}".lstrip()
        status = self.run(job, process, prompt, {}, {"rewrite": job.wrap})
        claim(job, "cost_usd", process.read("cost", 100))
        return ending_of(status, process)

    def run(
        self, job: Assignment, process: Process, prompt: str, variables: Json, topics: Topics
    ) -> int | Literal["stopped"]:
        """Start the command, and wait for its exit status or for the trial's end."""
        assert job.sockets
        if job.test_command:
            prompt += f"\n\nThe repository's tests run with: {job.test_command}\n"
        given = {
            "KIT": KIT,
            "MODEL": job.model,
            "EFFORT": job.effort or "",
            "PROMPT_FILE": process.write("prompt", prompt),
            "COST_FILE": f"{process.folder}/cost",
            **{wire.base_url_env: f"{API_URL}/v1" if wire.versioned_base else API_URL for wire in WIRES},
            **{wire.key_env: job.token for wire in WIRES},
        }
        # An agent may hide its key from its hooks, so `ask` has names of its own.
        ours = {
            "TAREBENCH_ASK": f"{RELAY.target}/ask",
            "TAREBENCH_URL": API_URL,
            "TAREBENCH_TOKEN": job.token,
        }
        program = self.model_copy(update={"env": self.env | environment(job.interventions)})
        with _AgentEndpoint(job, topics) as endpoint, bridge(job.sandbox.attach, endpoint.socket):
            process.start(
                f'{exports(ours)}\nexec <"{given["PROMPT_FILE"]}"\n' + program.script(given | variables)
            )
            status = _wait(process, job.over)
            process.stop()
        job.transcript.append(
            {"thread": job.thread, "stdout": process.read("out"), "stderr": process.read("err")}
        )
        if endpoint.fault:
            raise endpoint.fault
        return status


def _wait(process: Process, over: Callable[[], bool]) -> int | Literal["stopped"]:
    began, deadline = monotonic(), math.inf
    while (status := process.status()) is None:
        if over():
            deadline = min(deadline, monotonic() + _GRACE_SECONDS)
        if monotonic() > deadline:
            return "stopped"
        # Each check forks in the container, so a long trial is checked less often.
        time.sleep(min(0.2 + (monotonic() - began) / 50, 1))
    return status


def ending_of(status: int | Literal["stopped"], process: Process, failure: str = "") -> Ending:
    """`failure` is the agent's own account of what went wrong, if it gives one."""
    if status == "stopped":
        return Ending.TIME_LIMIT  # Any other limit is the gateway's to name.
    if status:
        said = failure[-1000:] or process.read("err", 1000).strip() or process.read("out", 1000).strip()
        raise CommandError(f"exit status {status}: {said}")
    return Ending.FINISHED


def claim(job: Assignment, name: str, said: object) -> None:
    """Add to one of the agent's own totals, unless what it said is no amount."""
    with suppress(ValueError):
        if 0 <= (amount := float(str(said))) < 1e9:
            job.claims[name] = job.claims.get(name, 0) + amount


def events(process: Process, kind: str) -> Iterator[Json]:
    """The events of one type, from an agent that prints one a line, in JSON."""
    start = shlex.quote(f'^{{"type":"{kind}"')
    for line in process.ask(f"grep -a {start} out", 4 << 20).split("\n"):
        with suppress(ValueError, TypeError, RecursionError):
            yield dict(json.loads(line))


def number_at(event: object, *path: str) -> float:
    """The number in a nested field, or 0."""
    for name in path:
        event = event.get(name) if isinstance(event, dict) else None
    return event if isinstance(event, int | float) else 0


class _AgentEndpoint(ReverseProxy):
    """Where the agent's bridge leads. Under /tarebench/ the host answers its hooks."""

    def __init__(self, job: Assignment, topics: Topics) -> None:
        assert job.sockets
        super().__init__(job.sockets / "api.sock", job.socket, job.token, job.over)
        self.fault: Fault | None = None
        self._job, self._topics = job, topics
        # Spawns are numbered, and quotas counted, so hooks are answered one at a time.
        self._answering = asyncio.Lock()

    async def handle(self, http: web.Request, body: bytes) -> web.StreamResponse:
        if answer := self._topics.get(http.path.removeprefix("/tarebench/")):
            try:
                async with self._answering:
                    said = await asyncio.to_thread(answer, body.decode(errors="replace"))
            except Fault as fault:
                self.fault = fault
            except Exception as error:
                self._job.tool_crashed(f"a hook raised {error!r}")
            else:
                return web.Response(body=said.encode(errors="replace"))
            return refusal(500, "api_error", "The hook failed.")
        if not http.path.startswith("/v1/"):
            return refusal(404, "not_found_error", "Only the model's API is served.")
        named = not thread_of(http) and self._job.thread != MAIN_THREAD
        return await self.forward(http, body, {THREAD_HEADER: self._job.thread} if named else {})
