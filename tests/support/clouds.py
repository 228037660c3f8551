"""Loopback stand-ins for Bedrock and Vertex that share no code with tarebench, and dummy credentials."""

import base64
import json
import re
import socket
import struct
import zlib
from decimal import Decimal
from urllib.parse import unquote

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.upstream import Handler, Upstream, message, stream_of

KEYS = Credentials("AKIADUMMY", "dummy-secret", "dummy-session-token")
MODEL = "us.anthropic.claude-sonnet-5-5"
EVENT_STREAM = "application/vnd.amazon.eventstream"


@pytest.fixture
def no_credentials(monkeypatch, tmp_path):
    """The vendors' libraries find no file, and any name but loopback's fails the test."""
    for name in ("HOME", "CLOUDSDK_CONFIG", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / name.lower()))
    look_up = socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        assert host in ("127.0.0.1", "localhost"), host
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


@pytest.fixture
def bedrock(no_credentials, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEYS.access_key)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", KEYS.secret_key)
    monkeypatch.setenv("AWS_SESSION_TOKEN", KEYS.token)
    monkeypatch.setenv("AWS_REGION", "us-east-1")
    with Bedrock() as server:
        yield server


@pytest.fixture(scope="session")
def private_key():
    key = rsa.generate_private_key(65537, 1024)
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return key.private_bytes(*form).decode()


@pytest.fixture
def vertex(no_credentials, private_key, monkeypatch, tmp_path):
    """A service account whose tokens come from the server itself."""
    with Vertex() as server:
        account = {"type": "service_account", "project_id": "dummy-project", "client_email": "a@example.com"}
        account |= {"private_key": private_key, "token_uri": f"{server.url}/token"}
        (tmp_path / "account.json").write_text(json.dumps(account))
        monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "account.json"))
        yield server


def frame(payload, **named):
    head = b""
    for name, value in named.items():
        name = f":{name.replace('_', '-')}".encode()
        head += bytes([len(name)]) + name + b"\x07" + len(value).to_bytes(2) + value.encode()
    body = json.dumps(payload).encode()
    whole = struct.pack(">II", len(head) + len(body) + 16, len(head))
    whole += zlib.crc32(whole).to_bytes(4) + head + body
    return whole + zlib.crc32(whole).to_bytes(4)


def exception(name, text="No."):
    return frame({"message": text}, message_type="exception", exception_type=name)


def aws_error(status, name, text="No."):
    headers = {"x-amzn-ErrorType": f"{name}:http://internal.amazon.com/coral/com.amazon.bedrock/"}
    return {"status": status, "headers": headers, "body": {"message": text}}


def google_error(status, name, text="No."):
    body = [{"error": {"code": status, "message": text, "status": name}}]
    return {"status": status, "headers": {}, "body": body}


class _Cloud(Upstream):
    """A message may carry `cut`, the number of events to send, and `then`, bytes that follow them."""

    def __init__(self, answer=lambda request: message()):
        super().__init__(answer)
        self.RequestHandlerClass = _Handler
        self.paid = [f"provider={self.kind}", f"provider.base_url={self.url}", "provider.backoff_s=0.001"]


class Bedrock(_Cloud):
    """It refuses a request whose signature botocore does not reproduce from the bytes that arrived."""

    kind, stream_type = "bedrock", EVENT_STREAM

    def refusal(self, http, raw):
        given = http.headers.get("authorization", "")
        if given == "Bearer dummy-bedrock-key":
            return None
        if signed := re.search(r"SignedHeaders=([^,]+), ?Signature=(\w+)", given):
            headers = {name: http.headers[name] for name in signed[1].split(";")}
            request = AWSRequest(http.command, self.url + http.path, headers, raw)
            request.context["timestamp"] = http.headers["x-amz-date"]
            auth = SigV4Auth(KEYS, "bedrock", "us-east-1")
            wanted = auth.signature(auth.string_to_sign(request, auth.canonical_request(request)), request)
            if signed[2] == wanted and self.url.endswith(headers["host"]):
                return None
        return aws_error(403, "InvalidSignatureException")

    def read(self, path, request):
        """The model, whether to stream, and the share of the list price."""
        assert not {"model", "stream"} & set(request) and request["anthropic_version"]
        region, model = re.search(r"(\w+)\.anthropic\.([\w-]+?)(?:-v1:0)?/", unquote(path)).groups()
        return model, path.endswith("-stream"), Decimal(1 if region == "global" else "1.1")

    def stream_of(self, reply):
        data = (base64.b64encode(event.partition(b"data: ")[2].strip()) for event in stream_of(reply))
        return [
            frame({"bytes": d.decode(), "p": "ab"}, message_type="event", event_type="chunk") for d in data
        ]


class Vertex(_Cloud):
    kind, stream_type = "vertex", "text/event-stream"
    tokens, lifetime_s, revoked = 0, 3600, False

    def refusal(self, http, raw):
        if http.path == "/token":
            self.tokens += 1
            token = {"access_token": "dummy-google-token", "expires_in": self.lifetime_s}
            status, body = (400, {"error": "invalid_grant"}) if self.revoked else (200, token)
            return {"status": status, "headers": {}, "body": body}
        if http.headers.get("authorization") != "Bearer dummy-google-token":
            return google_error(401, "UNAUTHENTICATED")
        return None

    def read(self, path, request):
        assert "model" not in request and request["anthropic_version"]
        region, model = re.fullmatch(
            r"/v1/projects/.+/locations/(.+)/publishers/.+/([\w-]+).*", path
        ).groups()
        return model, path.endswith(":streamRawPredict"), Decimal(1 if region == "global" else "1.1")


class _Handler(Handler):
    def do_POST(self):
        server, raw = self.server, self.rfile.read(int(self.headers.get("content-length", 0)))
        if not (reply := server.refusal(self, raw)):
            request = json.loads(raw or "{}")
            server.seen.append({"path": self.path, "headers": self.headers, "body": request, "raw": raw})
            if self.command == "GET" or "count-tokens" in self.path:
                count = {"inputTokens" if server.kind == "bedrock" else "input_tokens": 7}
                reply = {"status": 200, "headers": {}, "body": count if raw else {}}
            else:
                reply = dict(server.script.pop(0) if server.script else server.answer(request))
        if "body" in reply:
            self.begin(reply["status"], "application/json", reply["headers"])
            self.wfile.write(json.dumps(reply["body"]).encode())
            return
        reply["model"], streamed, share = server.read(self.path, request)
        cut, then, ledger = reply.pop("cut", None), reply.pop("then", b""), _Ledger(server.lock)
        if cut != 0:
            Upstream.bill(ledger, reply)
        with server.lock:
            server.dollars += ledger.dollars * share
        self.begin(200, server.stream_type if streamed else "application/json", {})
        body = b"".join(server.stream_of(reply)[:cut]) + then if streamed else json.dumps(reply).encode()
        for start in range(0, len(body), 333):
            self.wfile.write(body[start : start + 333])

    do_GET = do_POST


class _Ledger:
    def __init__(self, lock):
        self.lock, self.dollars = lock, Decimal(0)
