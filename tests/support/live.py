"""The gateway on live work, in this process or as a command, before a server of the test's own."""

import json
import os
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from types import SimpleNamespace

from anthropic import Anthropic

from tarebench.holdout.arm import serving
from tarebench.holdout.gateway import Plan, SessionRecorder
from tarebench.holdout.store import Holdout
from tests.support.metered import ASK, CATALOG

KEY = "sk-the-users-own-key"
LOG = "\n".join(f"line {number} of a private log" for number in range(400))
BASH = {"name": "bash", "input_schema": {"type": "object"}}
CALLED = {"type": "tool_use", "id": "toolu_0", "name": "bash", "input": {"command": "make"}}
LONG = {
    **ASK,
    "tools": [BASH],
    "messages": [
        *ASK["messages"],
        {"role": "assistant", "content": [CALLED]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_0", "content": LOG}]},
    ],
}
TRUNCATE = {"kind": "truncate"}


@contextmanager
def sending(url, request=ASK, session="one", headers=(), path="/v1/messages", method="POST"):
    """The reply, still unread."""
    body = request if isinstance(request, bytes | None) else json.dumps(request, indent=3).encode()
    named = {"x-claude-code-session-id": session} if session else {}
    with closing(HTTPConnection(url.removeprefix("http://"), timeout=30)) as connection:
        connection.request(method, path, body, {"x-api-key": KEY, **named, **dict(headers)})
        yield connection.getresponse()


def send(*arguments, **options):
    with sending(*arguments, **options) as reply:
        return SimpleNamespace(status=reply.status, headers=reply.headers, body=reply.read())


@contextmanager
def live(folder, upstream, *interventions, rate=0, proxy=None, wrap_id=None, **plan):
    said = []
    plan = Plan(upstream, CATALOG, interventions=interventions, **plan)
    book = SessionRecorder(Holdout(folder), rate, "test", said.append, wrap_id)
    with closing(book), serving(plan, proxy, book) as gateway:
        headers = {"x-tarebench-session": "one"}
        yield SimpleNamespace(
            url=gateway.url,
            client=Anthropic(base_url=gateway.url, api_key=KEY, max_retries=0, default_headers=headers),
            send=lambda *arguments, **options: send(gateway.url, *arguments, **options),
            gateway=gateway,
            said=said,
        )


def command(name, folder, upstream, *arguments):
    own = ["--upstream", upstream, "--store", folder]
    return [sys.executable, "-m", "tarebench", name, *map(str, [*own, *arguments])]


@contextmanager
def started(arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.PIPE}
    environment = {k: v for k, v in os.environ.items() if not k.startswith("TAREBENCH_")}
    with subprocess.Popen(arguments, text=True, **{"env": environment} | pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()
