"""The built-in agent in OpenAI's formats."""

import json

import pytest

from tarebench.setup.base import PROVIDERS
from tests.support.metered import CATALOG
from tests.support.openai_upstream import MODEL, ChatUpstream, ResponsesUpstream, error
from tests.support.wires import KITS

TOO_LONG = error(400, "invalid_request_error", "context_length_exceeded")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("wire", "upstream", "settings"),
    [
        ("openai_chat", ChatUpstream, []),
        ("openai_responses", ResponsesUpstream, ["agent.wire=openai_responses"]),
    ],
)
def test_it_works_until_it_is_done_or_the_context_is_full(run, cli, monkeypatch, wire, upstream, settings):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-dummy")
    kit = KITS[wire]
    write = kit.reply("Writing.", ("bash", {"command": "echo x > new.txt; expr 6 '*' 707"}))
    with upstream() as server:
        server.script = [write, kit.reply("Done."), write, TOO_LONG]
        paid = ["provider=openai", f"provider.base_url={server.url}", f"model={MODEL}", "budget_usd=50"]
        result = run(*paid, *settings, "suite.limit=1", "arms.truncate=null", "workers=1", "traces=false")
    assert sorted(outcome.ending for outcome in result.outcomes) == ["context_limit", "finished"]
    assert all(b"new.txt" in result.run.patch(outcome) for outcome in result.outcomes)
    assert result.summary["spend_usd"] == pytest.approx(float(server.dollars))
    seen = server.seen[1]
    assert b"4242" in seen["raw"] and seen["body"]["stream"]
    assert (
        seen["headers"]["authorization"] == "Bearer sk-dummy" and "anthropic-version" not in seen["headers"]
    )
    shown = cli("show", result.run.path, result.outcomes[0].trial.task).out
    assert "Writing." in shown and "4242" in shown


@pytest.mark.parametrize(
    ("model", "wire"), [("anthropic/claude-sonnet-5.5", "anthropic"), ("qwen/qwen3-coder", "openai_chat")]
)
def test_on_openrouter_claude_keeps_its_cache_markers(model, wire):
    assert PROVIDERS.build({"kind": "openrouter"}).wire(CATALOG.resolve(model), CATALOG).name == wire


@pytest.mark.parametrize(
    "name",
    ["anthropic/claude-sonnet-5", "anthropic/claude-sonnet-5.5", f"openai/{MODEL}", "qwen/qwen3-coder"],
)
def test_openrouter_gets_a_model_under_its_makers_name(name, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "sk-dummy")
    provider = PROVIDERS.build({"kind": "openrouter", "base_url": "http://127.0.0.1:9"})
    model = CATALOG.resolve(name)
    wire, body = provider.wire(model, CATALOG), json.dumps({"model": model, "messages": []}).encode()
    sent = provider.prepare(provider.route(model, CATALOG), wire, wire.path, {}, body)[2]
    assert json.loads(sent)["model"] == name
