"""The workspace, extra headers, and what may serve as a key."""

import httpx2
import pytest

from tarebench.core.errors import InputError
from tarebench.core.prices import Endpoint
from tarebench.core.privacy import printable_command
from tarebench.gateway import Gateway, Ledger
from tarebench.providers.base import Provider
from tarebench.setup.base import PROVIDERS
from tests.support.metered import ASK, CATALOG, new_session
from tests.support.upstream import error, message

SECRET = "hunter2hunter2"
SMALL = ("suite.limit=1", "arms.truncate=null", "budget_usd=5")


@pytest.mark.slow
def test_a_missing_workspace_names_the_remedy_and_no_secret_is_stored(run, upstream, tmp_path):
    def answer(request):
        if "anthropic-workspace-id" in upstream.seen[-1]["headers"]:
            return message()
        return error(400, "invalid_request_error", f"anthropic-workspace-id is required. You sent {SECRET}.")

    upstream.answer = answer
    stopped = run(*upstream.paid, *SMALL, f"provider.headers.X-Team={SECRET}")
    assert stopped.code == 1 and "Set provider.workspace_id" in " ".join(stopped.err.split())
    resumed = run(
        *upstream.paid, *SMALL, f"provider.headers={{x-team:{SECRET}2}}", "provider.workspace_id=wrkspc_1"
    )
    sent = upstream.seen[-1]["headers"]
    assert (resumed.code, sent["x-team"], sent["anthropic-workspace-id"]) == (0, f"{SECRET}2", "wrkspc_1")
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert (
        SECRET not in stopped.out + stopped.err + resumed.out + resumed.err and SECRET.encode() not in written
    )


def test_a_printable_command_keeps_all_but_the_values_of_headers():
    typed = ["run", "seed=1", f"+provider.headers.a={SECRET}==", f"provider.headers={{b:{SECRET}}}"]
    assert printable_command([*typed, "provider.headers.c=${oc.env:C}"]) == (
        "tarebench run seed=1 +provider.headers.a=... provider.headers=... 'provider.headers.c=${oc.env:C}'"
    )


def test_the_agent_cannot_override_them(upstream):
    provider = Provider(kind="anthropic", base_url=upstream.url, workspace_id="ours", headers={"X-Team": 7})
    session, _ = new_session()
    with Gateway(provider, CATALOG, Ledger(lambda row: None, None)) as gateway, gateway.open(session):
        theirs = {"x-api-key": session.token, "X-TEAM": "theirs", "Anthropic-Workspace-Id": "theirs"}
        httpx2.post(f"{gateway.url}/v1/messages", json=ASK, headers=theirs).raise_for_status()
    sent = upstream.seen[0]["headers"]
    assert (sent.get_all("x-team"), sent.get_all("anthropic-workspace-id")) == (["7"], ["ours"])


def test_another_providers_model_is_not_sent_them(upstream):
    endpoint = Endpoint(base_url=upstream.url, key_env="ANTHROPIC_API_KEY")
    models = {"other": CATALOG.models[ASK["model"]].model_copy(update={"endpoint": endpoint})}
    provider = Provider(kind="anthropic", workspace_id="ours", headers={"x-team": SECRET})
    assert provider.route("other", CATALOG.model_copy(update={"models": models})).headers == {}


@pytest.mark.parametrize(
    "settings",
    [
        {"headers": SECRET},
        {"headers": {f"x-team: {SECRET}": "a"}},
        {"headers": {"x-team": f"{SECRET}\r\nx-other: b"}},
        {"headers": {"x-team": f"{SECRET}é"}},
        {"headers": {"x-team": [SECRET]}},
        {"headers": {"X-Api-Key": SECRET}},
        {"headers": {"anthropic-beta": SECRET}},
        {"headers": {"content-length": 1}},
        {"headers": {"x-team": "..."}},
        {"workspace_id": f"{SECRET}\n"},
    ],
)
def test_a_bad_header_is_refused_without_being_quoted(settings):
    with pytest.raises(InputError) as caught:
        PROVIDERS.build({"kind": "anthropic", **settings}, "provider")
    assert SECRET not in str(caught.value) and next(iter(settings)) in str(caught.value)


@pytest.mark.slow
def test_a_subscriptions_token_is_refused_before_any_call(run, upstream, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-oat01-dummy")
    result = run(*upstream.paid, *SMALL)
    assert (result.code, upstream.seen) == (2, []) and "terms forbid" in " ".join(result.err.split())
    assert "oat01" not in result.err
