"""Bedrock and Vertex in trials: the agent speaks Messages to the gateway, with a dummy key."""

import base64
import json
from contextlib import contextmanager
from importlib import metadata
from types import SimpleNamespace

import pytest
from anthropic import Anthropic, AnthropicBedrock, AnthropicVertex, BadRequestError

from tarebench.core.errors import InputError
from tarebench.gateway import Gateway, Ledger
from tarebench.setup.base import PROVIDERS
from tests.support.clouds import KEYS, MODEL, aws_error, exception, google_error
from tests.support.metered import ASK, CATALOG, ask, new_session
from tests.support.upstream import call, message

NAMES = {"bedrock": MODEL, "vertex": "claude-sonnet-5-5"}
ARN = f"arn:aws:bedrock:us-east-1:000000000000:inference-profile/{MODEL}"
EXHAUSTED = {"error": {"code": 429, "message": "Try later.", "status": "RESOURCE_EXHAUSTED"}}


@contextmanager
def through(server, **settings):
    spec = {"kind": server.kind, "base_url": server.url, "region": "us-east-1", "backoff_s": 0.001}
    rows, (session, _) = [], new_session()
    provider = PROVIDERS.build(spec | settings)
    with Gateway(provider, CATALOG, Ledger(rows.append, None)) as gateway, gateway.open(session):
        yield SimpleNamespace(
            client=Anthropic(base_url=gateway.url, api_key=session.token, max_retries=0),
            session=session,
            ended=lambda: [row for row in rows if row.state == "ended"],
        )


def send(client, stream, **request):
    request = ASK | {"betas": ["one", "two"], "system": "Be brief."} | request
    if not stream:
        return client.beta.messages.create(**request)
    with client.beta.messages.stream(**request) as reply:
        return reply.get_final_message()


@pytest.mark.parametrize(("stream", "model"), [(False, MODEL), (True, MODEL), (True, ARN)])
def test_a_bedrock_request_verifies_under_botocore_and_equals_the_sdks(bedrock, stream, model):
    bedrock.answer = lambda request: message({"type": "text", "text": "é\n"}, call("bash", command="ls"))
    with through(bedrock) as m:
        got = send(m.client, stream, model=model)
    assert m.ended()[0].cost_usd == pytest.approx(float(bedrock.dollars)) and bedrock.dollars > 0
    system = bedrock.seen[0]["body"]["system"]  # With the trial's tag.
    wanted = send(AnthropicBedrock(base_url=bedrock.url), stream, model=model, system=system)
    ours, theirs = bedrock.seen
    assert (ours["path"], ours["body"]) == (theirs["path"], theirs["body"])
    assert got.to_dict() == wanted.to_dict() and got.content[1].input == {"command": "ls"}
    assert ours["headers"]["x-amz-security-token"] == KEYS.token
    assert m.session.token not in str(ours["headers"]) and "anthropic-beta" not in ours["headers"]


def test_the_stand_in_refuses_a_wrong_signature(bedrock, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "another")
    with through(bedrock) as m:
        assert not ask(m, model=MODEL)
    assert m.session.ending == "provider_rejected" and "InvalidSignatureException" in m.session.detail


@pytest.mark.parametrize(("stream", "region"), [(False, "global"), (True, "us-east5")])
def test_a_vertex_request_equals_the_sdks(vertex, stream, region):
    where = {"region": region, "project_id": "dummy-project", "base_url": f"{vertex.url}/v1"}
    with through(vertex, region=region) as m:
        send(m.client, stream, model="claude-sonnet-5-5@default")
    assert m.ended()[0].cost_usd == pytest.approx(float(vertex.dollars)) and vertex.dollars > 0
    system = vertex.seen[0]["body"]["system"]
    send(AnthropicVertex(**where), stream, model="claude-sonnet-5-5@default", system=system)
    ours, theirs = vertex.seen
    assert (ours["path"], ours["body"]) == (theirs["path"], theirs["body"])
    own = ("user-agent", "accept-encoding", "connection", "content-length")
    ours, theirs = (
        {name.lower(): value for name, value in seen["headers"].items() if name.lower() not in own}
        for seen in vertex.seen
    )
    assert ours == theirs


@pytest.mark.parametrize("region", ["global", "us", "eu", "europe-west1"])
def test_the_addresses_are_the_sdks(no_credentials, region):
    vertex = PROVIDERS.build({"kind": "vertex", "region": region})
    assert f"{vertex.address()}/" == AnthropicVertex(region=region).base_url
    bedrock = PROVIDERS.build({"kind": "bedrock", "region": region})
    assert bedrock.address() == str(AnthropicBedrock(aws_region=region).base_url).rstrip("/")
    assert bedrock.upstream({MODEL}, CATALOG) == "real"


def test_a_regions_premium_is_in_the_worst_case(vertex):
    held = []
    for region in ("global", "us-east5"):
        vertex.script = [{"status": 502, "headers": {}, "body": "Bad gateway"}]
        with through(vertex, region=region) as m:
            ask(m)
        held.append(m.ended()[0].upper_usd)
    assert held[1] == pytest.approx(1.1 * held[0])


@pytest.mark.parametrize("kind", NAMES)
def test_tokens_are_counted_for_free(request, kind):
    server = request.getfixturevalue(kind)
    with through(server) as m:
        count = m.client.messages.count_tokens(model=NAMES[kind], messages=ASK["messages"])
    body = server.seen[0]["body"]
    inner = body if kind == "vertex" else json.loads(base64.b64decode(body["input"]["invokeModel"]["body"]))
    assert (count.input_tokens, m.ended(), inner["messages"]) == (7, [], ASK["messages"])


@pytest.mark.parametrize(
    ("kind", "name"), [("bedrock", "bedrock-2023-05-31"), ("vertex", "vertex-2023-10-16")]
)
def test_the_first_version_of_the_api_gets_the_clouds_name_for_it(request, kind, name):
    server = request.getfixturevalue(kind)
    with through(server) as m:
        assert ask(m, model=NAMES[kind], extra_headers={"anthropic-version": "2023-06-01"})
    assert server.seen[0]["body"]["anthropic_version"] == name


def test_a_bedrock_api_key_takes_the_place_of_a_signature(bedrock, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", "dummy-bedrock-key")
    with through(bedrock) as m:
        assert ask(m, True, model=MODEL)


def before_output(then):
    return message(cut=0, then=then)


@pytest.mark.parametrize(
    ("kind", "failure", "error", "free"),
    [
        ("bedrock", aws_error(429, "ThrottlingException"), "rate_limit_error", True),
        ("bedrock", aws_error(400, "ServiceQuotaExceededException"), "rate_limit_error", True),
        ("bedrock", aws_error(503, "ServiceUnavailableException"), "overloaded_error", True),
        ("bedrock", aws_error(408, "ModelTimeoutException"), "timeout_error", False),
        ("bedrock", aws_error(424, "ModelErrorException"), "api_error", False),
        ("bedrock", before_output(exception("throttlingException")), "rate_limit_error", True),
        ("bedrock", before_output(exception("modelStreamErrorException")), "api_error", False),
        ("bedrock", before_output(exception("throttlingException")[:-1] + b"?"), "broken_reply", False),
        ("vertex", google_error(429, "RESOURCE_EXHAUSTED"), "rate_limit_error", True),
        ("vertex", google_error(504, "DEADLINE_EXCEEDED"), "timeout_error", False),
        ("vertex", before_output(f"data: {json.dumps(EXHAUSTED)}\n\n".encode()), "rate_limit_error", True),
        ("vertex", before_output(json.dumps([EXHAUSTED], indent=2).encode()), "rate_limit_error", True),
    ],
)
def test_a_passing_error_is_tried_again_unnoticed(request, kind, failure, error, free):
    server = request.getfixturevalue(kind)
    server.script = [failure]
    with through(server) as m:
        assert ask(m, True, model=NAMES[kind])
    failed, answered = m.ended()
    assert (failed.error, failed.cost_usd, answered.error) == (error, 0 if free else None, None)


@pytest.mark.parametrize(
    ("kind", "failure", "ending"),
    [
        ("bedrock", aws_error(429, "ThrottlingException", "Too many tokens per day."), "usage_limit"),
        ("bedrock", before_output(exception("throttlingException", "Tokens per day.")), "usage_limit"),
        ("bedrock", aws_error(403, "ExpiredTokenException", f"Sent {KEYS.token}"), "provider_rejected"),
        (
            "bedrock",
            aws_error(400, "ValidationException", "model identifier is invalid"),
            "provider_rejected",
        ),
        ("vertex", google_error(429, "RESOURCE_EXHAUSTED", "Quota: requests_per_day"), "usage_limit"),
        ("vertex", google_error(400, "FAILED_PRECONDITION", "dummy-google-token"), "provider_rejected"),
    ],
)
def test_a_lasting_error_stops_the_run_at_once_and_quotes_no_token(request, kind, failure, ending):
    server = request.getfixturevalue(kind)
    server.script = [failure]
    with through(server) as m:
        assert not ask(m, True, model=NAMES[kind])
    assert (m.session.ending, [row.cost_usd for row in m.ended()]) == (ending, [0])
    assert "dummy" not in m.session.detail


def test_an_exception_in_mid_stream_leaves_the_output_unknown(bedrock):
    bedrock.script = [message(cut=4, then=exception("internalServerException"))]
    with through(bedrock) as m:
        assert not ask(m, True, model=MODEL)
    [row] = m.ended()
    assert row.cost_usd is None and 0 < row.known_usd < float(bedrock.dollars) < row.upper_usd


def test_a_full_context_reaches_the_agent_in_the_words_that_it_knows(bedrock):
    bedrock.script = [aws_error(400, "ValidationException", "Input is too long for requested model.")]
    with through(bedrock) as m, pytest.raises(BadRequestError, match="prompt is too long"):
        m.client.messages.create(**ASK | {"model": MODEL})


def test_a_token_is_reused_and_renewed_and_its_loss_costs_nothing(vertex):
    with through(vertex) as m:
        assert ask(m) and ask(m) and vertex.tokens == 1
    vertex.lifetime_s = 1
    with through(vertex) as m:
        assert ask(m)
        vertex.revoked = True
        assert not ask(m)
    assert (m.session.ending, m.ended()[1].cost_usd) == ("provider_rejected", 0)
    assert "gcloud auth" in m.session.detail


@pytest.mark.parametrize(
    ("spec", "model", "said"),
    [
        ({"kind": "bedrock", "region": "us-east-1"}, MODEL, "No AWS credentials"),
        ({"kind": "bedrock", "region": "us-east-1", "profile": "gone"}, MODEL, r"profile \(gone\)"),
        ({"kind": "bedrock"}, MODEL, "needs a region"),
        ({"kind": "bedrock"}, "claude-sonnet-5-5", "global.anthropic.claude-sonnet-5-5"),
        ({"kind": "vertex"}, "claude-sonnet-5-5", "gcloud auth application-default login"),
        ({"kind": "vertex"}, MODEL, "Use claude-sonnet-5-5"),
    ],
)
def test_what_is_missing_is_named(no_credentials, spec, model, said):
    with pytest.raises(InputError, match=said):
        PROVIDERS.build(spec).route(CATALOG.resolve(model), CATALOG)


def test_a_missing_extra_is_named_by_run_and_doctor(run, cli, bedrock, monkeypatch):
    paid = [*bedrock.paid, f"model={MODEL}", "budget_usd=5"]
    examine = ["doctor", "+experiment=quickstart", "sandbox=local", *paid]
    assert "AWS credentials (env) were found" in cli(*examine).out
    version = metadata.version
    monkeypatch.setattr(metadata, "version", lambda name: version(name.replace("botocore", "absent")))
    refused, examined = run(*paid), cli(*examine)
    assert refused.code == 2 and '".[bedrock]"' in refused.err and not bedrock.seen
    assert examined.code and '".[bedrock]"' in examined.out


@pytest.mark.slow
@pytest.mark.parametrize("kind", NAMES)
def test_a_runs_spend_equals_the_clouds_ledger(request, run, kind):
    server = request.getfixturevalue(kind)
    write = message(call("bash", command="echo x > new.txt"))
    server.answer = lambda request: message() if len(request["messages"]) > 1 else write
    where = ["provider.region=us-east-1", *["provider.project=1234"] * (kind == "vertex")]
    result = run(*server.paid, *where, f"model={NAMES[kind]}", "budget_usd=5", "suite.limit=1")
    assert result.code == 0 and {outcome.ending for outcome in result.outcomes} == {"finished"}
    assert result.summary["spend_usd"] == pytest.approx(float(server.dollars))
    assert not any(b"dummy" in path.read_bytes() for path in result.run.path.glob("*.json*"))
