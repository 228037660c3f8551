"""Live work by clients that speak to Bedrock or Vertex themselves."""

import json
import os
import sys
from contextlib import contextmanager

import pytest
from anthropic import AnthropicBedrock, AnthropicVertex, APIStatusError, RateLimitError

from tarebench.cli import live_cloud
from tarebench.holdout.store import Holdout
from tests.support.clouds import MODEL, aws_error, exception
from tests.support.live import LOG, LONG, TRUNCATE, live, send
from tests.support.upstream import Upstream, call, message


@contextmanager
def wrapped(folder, server, *interventions, **options):
    cloud = live_cloud.chosen({"kind": server.kind}, server.url, ())
    with Upstream() as other, live(folder, other.url, *interventions, cloud=cloud) as gateway:
        url = gateway.gateway.cloud_environment[cloud.provider.base_url_env]
        options |= {"base_url": url, "max_retries": 0, "default_headers": {"x-tarebench-session": "one"}}
        if server.kind == "bedrock":
            gateway.client, gateway.model = AnthropicBedrock(**options), MODEL
        else:
            gateway.client = AnthropicVertex(region="us-east5", project_id="p", **options)
            gateway.model = "claude-sonnet-5-5"
        yield gateway


def streamed(gateway):
    with gateway.client.messages.stream(**LONG | {"model": gateway.model}) as reply:
        return reply.get_final_message()


def calls(folder):
    return [each.call for each in Holdout(folder).entries() if each.call and each.call.state == "ended"]


@pytest.mark.parametrize("kind", ["bedrock", "vertex"])
@pytest.mark.parametrize("arm", [(), (TRUNCATE,), ({"kind": "digest"},)])
def test_calls_are_metered_with_and_without_an_intervention(request, tmp_path, kind, arm):
    server = request.getfixturevalue(kind)
    server.answer = lambda request: message(call("bash", command="é"))
    with wrapped(tmp_path, server, *arm) as gateway:
        whole = gateway.client.messages.with_raw_response.create(**LONG | {"model": gateway.model})
        assert streamed(gateway).content[0].input == whole.parse().content[0].input == {"command": "é"}
        assert gateway.client.messages.count_tokens(model=gateway.model, messages=[]).input_tokens == 7
    assert (server.seen[0]["raw"] == whole.http_request.content) == (not arm)
    assert (json.dumps(LOG) in json.dumps(server.seen[1]["body"])) == (not arm)
    assert len(calls(tmp_path)) == 2
    assert sum(call.cost_usd for call in calls(tmp_path)) == pytest.approx(float(server.dollars))


def test_errors_reach_the_client_as_bedrock_wrote_them(bedrock, tmp_path):
    bedrock.script = [
        aws_error(429, "ThrottlingException"),
        message(cut=3, then=exception("internalServerException")),
    ]
    with wrapped(tmp_path, bedrock) as gateway:
        with pytest.raises(RateLimitError) as refused:
            streamed(gateway)
        with pytest.raises(APIStatusError, match="internalServerException"):
            streamed(gateway)
    assert refused.value.body == {"message": "No."}
    assert [call.cost_usd for call in calls(tmp_path)] == [0, None]


def test_the_gateway_signs_only_for_its_own_client_and_account(bedrock, tmp_path):
    with wrapped(tmp_path, bedrock, aws_access_key="AKIAOTHER", aws_secret_key="other") as gateway:
        with pytest.raises(APIStatusError, match="other AWS credentials"):
            streamed(gateway)
        signed = {"authorization": "AWS4-HMAC-SHA256 Credential=AKIADUMMY/1/us-east-1/bedrock/aws4_request"}
        send(gateway.url, headers=signed, path=f"/model/{MODEL}/invoke")
    assert not bedrock.seen and [call.cost_usd for call in calls(tmp_path)] == [0]


def test_with_no_upstream_a_request_goes_to_its_own_regions_host(bedrock):
    aws, google = (live_cloud.chosen({"kind": kind}, None, ()).provider for kind in ("bedrock", "vertex"))
    signed = {"authorization": "AWS4-HMAC-SHA256 Credential=AKIADUMMY/1/eu-west-1/bedrock/aws4_request"}
    for path, host in [("/model/m/invoke", "bedrock-runtime"), ("/inference-profiles?a=b", "bedrock")]:
        assert aws.onward("GET", path, signed, b"")[0] == f"https://{host}.eu-west-1.amazonaws.com{path}"
    path = "/projects/p/locations/us-east5/publishers/anthropic/models/m:rawPredict"
    assert google.onward("POST", path, {}, b"")[0] == f"https://us-east5-aiplatform.googleapis.com/v1{path}"


def test_wrap_follows_claude_codes_variable(cli, bedrock, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_USE_BEDROCK", "1")
    shown = tmp_path / "shown"
    agent = f"import os; open({str(shown)!r}, 'w').write(os.environ['ANTHROPIC_BEDROCK_BASE_URL'])"
    wrap = ["wrap", "--store", tmp_path / "store", "--upstream", bedrock.url]
    assert cli(*wrap, "--", sys.executable, "-c", agent).code == 0
    assert shown.read_text().startswith("http://127.0.0.1:") and bedrock.url not in shown.read_text()
    assert "A proxy cannot" in cli(*wrap, "--via", bedrock.url, "--meter-port", 1, "--", "true").err
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    assert "No AWS credentials" in cli(*wrap, "--", "true").err


def test_wrap_follows_claude_codes_settings_or_says_that_calls_pass_it(cli, bedrock, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    (tmp_path / "settings.json").write_text(json.dumps({"env": {"CLAUDE_CODE_USE_BEDROCK": 1}}))
    agent, shown = tmp_path / "claude", tmp_path / "shown"
    agent.write_text(f'#!/bin/sh\necho "$ANTHROPIC_BEDROCK_BASE_URL" >{shown}\n')
    agent.chmod(0o755)
    wrap = ["wrap", "--store", tmp_path / "store", "--upstream", bedrock.url]
    assert "past the meter" not in cli(*wrap, "--", agent).err
    assert shown.read_text().startswith("http://127.0.0.1:") and "CLAUDE_CODE_USE_BEDROCK" not in os.environ
    assert "set CLAUDE_CODE_USE_BEDROCK, which" in cli(*wrap, "--provider", "anthropic", "--", agent).err
    own = json.dumps({"env": {"ANTHROPIC_BEDROCK_BASE_URL": bedrock.url}})
    assert "set ANTHROPIC_BEDROCK_BASE_URL, which" in cli(*wrap, "--", agent, "--settings", own).err
