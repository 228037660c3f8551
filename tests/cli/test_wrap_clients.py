"""How `wrap` finds where Codex and OpenCode send their calls, and points them at the gateway."""

import json
import os
import sys
from argparse import Namespace

import pytest

from tarebench.cli.wrap_target import target_of
from tarebench.core.errors import InputError
from tarebench.holdout.store import Holdout
from tarebench.providers.simulator import Behaviour, Policy, Simulator
from tests.support.live import command, live, sending, started
from tests.support.metered import ASK, CATALOG

GATEWAY = "http://127.0.0.1:1"
OWN = '[model_providers.own]\nbase_url = "https://own.invalid/openai/v1/"\n'


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty environment, with stand-ins for the two programs that print the file `says`."""
    for name in list(os.environ):
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.defpath}")
    (tmp_path / ".codex").mkdir()
    (tmp_path / "says").write_text("{}")
    for name in ("codex", "opencode", "npx"):
        (tmp_path / name).write_text('#!/bin/sh\ncat "$HOME/says"\n')
        (tmp_path / name).chmod(0o755)
    return tmp_path


def wrapped(line, provider=None, upstream=None):
    target = target_of(line.split(), Namespace(provider=provider, upstream=upstream, config_dir=None))
    words, environment = target.launch(GATEWAY)
    return (target.args.provider, target.args.upstream), " ".join(words), environment


def test_codex_keeps_its_provider_and_its_login(home):
    where, line, environment = wrapped("npx -y @openai/codex@latest exec hi")
    assert where == ("openai", None)
    assert line.startswith(f'npx -y @openai/codex@latest -c openai_base_url="{GATEWAY}/v1" ')
    assert not {"ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"} & set(environment)

    (home / "says").write_text("Logged in using ChatGPT")
    where, line, _ = wrapped("codex")
    assert where[1] == "https://chatgpt.com/backend-api/codex" and f'"{GATEWAY}"' in line

    (home / ".codex/config.toml").write_text(OWN)
    (home / ".codex/work.config.toml").write_text('model_provider = "own"')
    for typed in ("codex -p work", "codex --profile=work", "codex exec -c model_provider=own"):
        where, line, _ = wrapped(typed)
        assert where[1] == "https://own.invalid/openai"
        assert f'-c model_providers.own.base_url="{GATEWAY}/v1"' in line
    assert line.startswith("codex exec -c model_provider=own -c ")
    assert wrapped("codex -p work", upstream="http://127.0.0.1:2")[0][1] == "http://127.0.0.1:2"
    with pytest.raises(InputError, match=r"ollama.*--upstream"):
        wrapped("codex -c model_provider=ollama")


def test_opencode_is_metered_on_the_provider_that_it_starts_on(home, monkeypatch):
    assert wrapped("opencode")[0] == ("anthropic", None)
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")
    assert wrapped("opencode")[0] == ("openai", None)
    (state := home / ".local/state/opencode").mkdir(parents=True)
    (state / "model.json").write_text('{"recent": [{"providerID": "openrouter"}]}')
    assert wrapped("opencode")[0] == ("openrouter", None)

    own = {"own": {"options": {"baseURL": "https://own.invalid/v4"}}}
    (home / "says").write_text(json.dumps({"model": "own/model", "provider": own}))
    monkeypatch.setenv("OPENCODE_CONFIG_CONTENT", '{"provider": {"own": {"options": {"timeout": 5}}}}')
    where, _, environment = wrapped("opencode run hi")
    assert where[1] == "https://own.invalid/v4"
    options = json.loads(environment["OPENCODE_CONFIG_CONTENT"])["provider"]["own"]["options"]
    assert options == {"timeout": 5, "baseURL": GATEWAY}
    assert wrapped("opencode run -m anthropic/claude-sonnet-5-5")[0] == ("anthropic", None)
    assert wrapped("opencode", provider="openai")[0] == ("openai", None)
    with pytest.raises(InputError, match=r"google.*--upstream"):
        wrapped("opencode --model=google/gemini")
    (home / "says").write_text("Error")
    with pytest.raises(InputError, match="debug config"):
        wrapped("opencode")


def test_no_key_is_led_to_another_provider(home, monkeypatch):
    def addresses(environment):
        return {name: value for name, value in environment.items() if name.endswith("_BASE_URL")}

    assert addresses(wrapped("agent")[2]) == {"ANTHROPIC_BASE_URL": GATEWAY}
    assert addresses(wrapped("agent", "openai")[2]) == {"OPENAI_BASE_URL": f"{GATEWAY}/v1"}
    for name, value in wrapped("codex")[2].items():
        monkeypatch.setenv(name, value)
    assert wrapped("claude")[0] == ("anthropic", None)


def test_a_websocket_is_turned_away_so_that_codex_uses_http(tmp_path, upstream):
    upgrade = {"upgrade": "websocket", "connection": "upgrade"}
    with (
        live(tmp_path, upstream.url) as gateway,
        sending(gateway.url, None, None, upgrade, "/v1/responses", "GET") as reply,
    ):
        assert (reply.status, upstream.seen) == (426, [])


@pytest.mark.parametrize(
    ("main", "subagent"),
    [
        ({"x-session-id": "a"}, {"x-session-id": "b", "x-parent-session-id": "a"}),
        (
            {"session-id": "a", "thread-id": "a"},
            {"session-id": "a", "thread-id": "b", "x-codex-parent-thread-id": "a"},
        ),
    ],
    ids=["opencode", "codex"],
)
def test_a_subagent_belongs_to_its_parents_session(tmp_path, upstream, main, subagent):
    with live(tmp_path, upstream.url) as gateway:
        gateway.send(ASK, None, main | {"user-agent": "opencode/1.19.5"})  # For a title.
        gateway.send(ASK, None, main)
        gateway.send(ASK, None, subagent)
    [session] = Holdout(tmp_path).sessions()
    assert (session["turns"], session["tasks"], session["subagent_tasks"]) == (2, 1, 1)


@pytest.mark.slow
def test_wrap_names_the_paths_that_passed_unmetered(tmp_path):
    agent = """
import contextlib, os, urllib.request
for path in ("responses", "responses/input_tokens", "embeddings?key=secret", "embeddings", "images/edits"):
    with contextlib.suppress(OSError):
        url = os.environ["OPENAI_BASE_URL"] + "/" + path
        urllib.request.urlopen(url, b'{"model": "gpt-5.1-codex", "input": "Hello"}').read()
"""
    with Simulator(Policy(Behaviour()), CATALOG) as simulator:
        wrap = command(
            "wrap", tmp_path, simulator.url, "--provider", "openai", "--", sys.executable, "-c", agent
        )
        with started(wrap) as process:
            err = process.communicate()[1]
    assert "is missing: POST /v1/embeddings (2), POST /v1/images/edits (1).\n" in err
    [session] = Holdout(tmp_path).sessions()
    assert session["cost_usd"] == pytest.approx(simulator.dollars) and simulator.calls == 1
