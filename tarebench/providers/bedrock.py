"""Claude on Amazon Bedrock, through InvokeModel. botocore finds the credentials and signs."""

import base64
import json
import re
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, ClassVar
from urllib.parse import quote

from pydantic import Field
from yarl import URL

from tarebench.core.errors import InputError
from tarebench.core.models import Json
from tarebench.core.prices import Catalog
from tarebench.core.spellings import claude
from tarebench.providers import bedrock_stream
from tarebench.providers.base import Provider, Route, Unreachable
from tarebench.providers.cloud import REGION, Cloud, CloudCall
from tarebench.wire import encode
from tarebench.wire.sse import MALFORMED

_CALL = re.compile(r"/model/(.+)/invoke(-with-response-stream)?")
_SIGNATURE = re.compile(r"AWS4-HMAC-SHA256 Credential=([^/]+)/\d+/([a-z0-9-]+)/bedrock/")
_SIGNATURE_HEADERS = ("authorization", "x-amz-date", "x-amz-security-token", "x-amz-content-sha256")
_COUNTED_OUTPUT = 1024


class BedrockProvider(Cloud):
    title: ClassVar[str] = "Bedrock"
    library: ClassVar[tuple[str, str]] = ("botocore", "bedrock")
    switch_env: ClassVar[str] = "CLAUDE_CODE_USE_BEDROCK"
    base_url_env: ClassVar[str] = "ANTHROPIC_BEDROCK_BASE_URL"
    first_version: ClassVar[str] = "bedrock-2023-05-31"
    operational: ClassVar[set[str]] = Provider.operational | {"profile"}

    key_env: str = "AWS_BEARER_TOKEN_BEDROCK"
    region: str | None = Field(default=None, pattern=REGION)
    """None takes the profile's."""
    profile: str | None = None

    def address(self, region: str | None = None) -> str:
        return f"https://bedrock-runtime.{region or self._region}.amazonaws.com"

    def check_name(self, model: str, catalog: Catalog) -> None:
        spelt = claude(model)
        if spelt and not (spelt.seller.startswith("aws") and "anthropic." in model):
            raise InputError(
                f"Bedrock does not know the name {model}. Use an inference profile's id, which also sets the "
                f"price, such as global.anthropic.{spelt.id} or us.anthropic.{spelt.id}. "
                "`aws bedrock list-inference-profiles` lists yours."
            )

    def credentials_source(self) -> str:
        return f"AWS credentials ({self._credentials.method})"

    def check_settings(self) -> None:
        _ = self._region, self.has_key or self._credentials

    def check_credentials(self) -> None:
        _ = self._first_keys

    def request(
        self, route: Route, headers: dict[str, str], request: Json, *, counting: bool
    ) -> tuple[str, dict[str, str], bytes]:
        body = self.native(request)
        # Bedrock reads the betas from the body.
        if betas := [beta for beta in headers.pop("anthropic-beta", "").replace(" ", "").split(",") if beta]:
            body["anthropic_beta"] = betas
        action = "invoke-with-response-stream" if request.get("stream") else "invoke"
        if counting:
            action, body = "count-tokens", _count_request(body)
        model = quote(request["model"].removeprefix("bedrock/").removesuffix("[1m]"), safe=":")
        url, sent = str(URL(f"{route.url}/model/{model}/{action}")), encode(body)
        if route.key:
            return url, headers | {"authorization": f"Bearer {route.key}"}, sent
        return url, self._signed("POST", url, headers, sent, self._region), sent

    def unframe(self, content_type: str, chunks: AsyncIterator[bytes]) -> tuple[str, AsyncIterator[bytes]]:
        if content_type == bedrock_stream.CONTENT_TYPE:
            return "text/event-stream", bedrock_stream.events(chunks)
        return content_type, chunks

    def token_count(self, body: bytes) -> bytes:
        with suppress(*MALFORMED):
            return encode({"input_tokens": json.loads(body)["inputTokens"]})
        return body

    def read_error(self, status: int, headers: Mapping[str, str], body: bytes) -> Json | None:
        with suppress(*MALFORMED):
            said = json.loads(body)
            name = (headers.get("x-amzn-errortype") or said["__type"]).partition(":")[0].rpartition("#")[2]
            return bedrock_stream.error(name, said.get("message") or said.get("Message"), status)
        return None

    def call_at(self, path: str) -> CloudCall | None:
        return CloudCall(found[1], bool(found[2])) if (found := _CALL.fullmatch(path)) else None

    def native(self, request: Json) -> Json:
        return {name: value for name, value in request.items() if name not in ("model", "stream")}

    def onward(
        self, method: str, path: str, headers: Mapping[str, str], body: bytes
    ) -> tuple[str, dict[str, str]]:
        """A signature covers the host and the body, so it is made anew. A bearer token passes as it is."""
        signed = _SIGNATURE.match(headers.get("authorization", ""))
        base = self.base_url or self.address(signed[2] if signed else None)
        if not self.base_url and not path.startswith("/model/"):
            base = base.replace("bedrock-runtime.", "bedrock.")  # The host that lists inference profiles.
        url = base.rstrip("/") + path
        if not signed:
            return url, dict(headers)
        # Temporary keys differ each time that they are fetched, so only lasting ones can be compared.
        keys = self._keys()
        if signed[1] != keys.access_key and not (keys.token and "x-amz-security-token" in headers):
            raise InputError(
                "the agent signs with other AWS credentials than tarebench finds, so another account might "
                "pay. Export the agent's AWS_PROFILE, or its keys, before you start tarebench"
            )
        return url, self._signed(method, url, headers, body, signed[2])

    def _signed(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes, region: str
    ) -> dict[str, str]:
        from botocore.auth import SigV4Auth
        from botocore.awsrequest import AWSRequest

        kept = {name: value for name, value in headers.items() if name not in _SIGNATURE_HEADERS}
        # A forward proxy may change the others.
        covered = {name: value for name, value in kept.items() if name.startswith(("x-amz", "content-type"))}
        request = AWSRequest(method, url, covered, body)
        SigV4Auth(self._keys(), "bedrock", region).add_auth(request)
        return kept | {name.lower(): value for name, value in request.headers.items()}

    def _keys(self) -> Any:
        """The keys for one request, renewed if they are about to expire."""
        with _explained():
            return self._credentials.get_frozen_credentials()

    @cached_property
    def _first_keys(self) -> bool:
        return bool(self._keys())

    @cached_property
    def _session(self) -> Any:
        self.check()
        from botocore.session import Session

        return Session(profile=self.profile)

    @cached_property
    def _credentials(self) -> Any:
        session = self._session
        with _explained():
            if found := session.get_credentials():
                return found
        raise InputError(
            "No AWS credentials were found. Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "
            f"or put a Bedrock API key in {self.key_env}."
        )

    @cached_property
    def _region(self) -> str:
        if self.region:
            return self.region
        session = self._session
        with _explained():
            region = str(session.get_config_variable("region") or "")
        if not re.match(REGION, region):
            raise InputError("Bedrock needs a region. Export it in AWS_REGION, as in AWS_REGION=us-east-1.")
        return region


@contextmanager
def _explained() -> Iterator[None]:
    from botocore import exceptions

    try:
        yield
    except (exceptions.ConnectionError, exceptions.HTTPClientError) as error:
        raise Unreachable(f"The AWS credentials cannot be renewed: {error}") from None
    # A `credential_process` can fail with the second and third, and expired keys with the last.
    except (exceptions.BotoCoreError, exceptions.ClientError, OSError, ValueError, RuntimeError) as error:
        raise InputError(f"The AWS credentials cannot be used: {error}") from None


def _count_request(body: Json) -> Json:
    """CountTokens takes a whole call, whose limit must exceed any budget for thinking."""
    limit = _COUNTED_OUTPUT + int((body.get("thinking") or {}).get("budget_tokens") or 0)
    return {
        "input": {"invokeModel": {"body": base64.b64encode(encode({"max_tokens": limit} | body)).decode()}}
    }
