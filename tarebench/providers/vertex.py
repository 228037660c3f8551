"""Claude on Google's Vertex AI. google-auth finds the credentials and renews their token."""

import json
import re
import threading
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, ClassVar
from urllib.parse import quote

from pydantic import Field

from tarebench.core.errors import InputError
from tarebench.core.models import Json
from tarebench.core.prices import Catalog
from tarebench.core.spellings import claude
from tarebench.providers.base import Provider, Route, Unreachable
from tarebench.providers.cloud import REGION, Cloud, CloudCall, as_error
from tarebench.wire import DEFAULT_WIRE, encode, join_url
from tarebench.wire.sse import MALFORMED, Splitter, data_of

_SCOPE = "https://www.googleapis.com/auth/cloud-platform"
_LOCATION = re.compile(r"/locations/([a-z][a-z0-9-]*)/")
_CALL = re.compile(rf".*{_LOCATION.pattern}publishers/anthropic/models/([^/]+):(streamRaw|raw)Predict")
_COUNT = "count-tokens"
_REGIONAL_PREMIUM, _PREMIUM_SINCE = 1.1, (4, 5)
_renewing = threading.Lock()


class VertexProvider(Cloud):
    title: ClassVar[str] = "Vertex"
    library: ClassVar[tuple[str, str]] = ("google-auth", "vertex")
    switch_env: ClassVar[str] = "CLAUDE_CODE_USE_VERTEX"
    base_url_env: ClassVar[str] = "ANTHROPIC_VERTEX_BASE_URL"
    first_version: ClassVar[str] = "vertex-2023-10-16"
    operational: ClassVar[set[str]] = Provider.operational | {"project"}

    key_env: str = "CLOUDSDK_AUTH_ACCESS_TOKEN"
    region: str = Field(default="global", pattern=REGION)
    project: str | None = Field(default=None, pattern=r"^\w[\w.:-]{0,99}$", coerce_numbers_to_str=True)
    """None takes the credentials' own."""

    def address(self, region: str | None = None) -> str:
        region = region or self.region
        if region in ("us", "eu"):
            return f"https://aiplatform.{region}.rep.googleapis.com/v1"
        return f"https://{'' if region == 'global' else f'{region}-'}aiplatform.googleapis.com/v1"

    def check_name(self, model: str, catalog: Catalog) -> None:
        if (spelt := claude(model)) and spelt.seller not in ("anthropic", "google"):
            raise InputError(f"Vertex does not know the name {model}. Use {spelt.id}.")

    def premium(self, model: str, catalog: Catalog) -> float:
        return 1 if self.elsewhere(model, catalog) else _premium(model, self.region)

    def credentials_source(self) -> str:
        return "Google's application default credentials"

    def check_settings(self) -> None:
        _ = self.has_key or self._default, self._project

    def check_credentials(self) -> None:
        _ = self._first_token

    def request(
        self, route: Route, headers: dict[str, str], request: Json, *, counting: bool
    ) -> tuple[str, dict[str, str], bytes]:
        model = request["model"].removeprefix("vertex_ai/").removesuffix("[1m]")
        body = request | {"model": model} if counting else self.native(request)
        action = "streamRawPredict" if request.get("stream") and not counting else "rawPredict"
        path = (
            f"/v1/projects/{self._project}/locations/{self.region}/publishers/anthropic/models/"
            f"{_COUNT if counting else quote(model, safe='@')}:{action}"
        )
        headers["authorization"] = f"Bearer {route.key or self._token()}"
        return join_url(route.url, path), headers, encode(body)

    def unframe(self, content_type: str, chunks: AsyncIterator[bytes]) -> tuple[str, AsyncIterator[bytes]]:
        return content_type, _events(chunks) if content_type == "text/event-stream" else chunks

    def read_error(self, status: int, headers: Mapping[str, str], body: bytes) -> Json | None:
        return _error(body)

    def call_at(self, path: str) -> CloudCall | None:
        if not (found := _CALL.fullmatch(path)) or found[2] == _COUNT:
            return None
        return CloudCall(found[2], found[3] == "streamRaw", _premium(found[2], found[1]))

    def native(self, request: Json) -> Json:
        return {name: value for name, value in request.items() if name != "model"}

    def onward(
        self, method: str, path: str, headers: Mapping[str, str], body: bytes
    ) -> tuple[str, dict[str, str]]:
        """The client's token holds for any host and body. It may use another region for each model."""
        named = _LOCATION.search(path)
        base = self.base_url or self.address(named[1] if named else None)
        return join_url(base, "/v1" + path.removeprefix("/v1")), dict(headers)

    def _token(self) -> str:
        from google.auth.transport.requests import Request

        credentials = self._default[0]
        with _renewing, _explained():
            if not credentials.valid:
                credentials.refresh(Request())
            return str(credentials.token)

    @cached_property
    def _first_token(self) -> bool:
        return bool(self._default and self._token())

    @cached_property
    def _default(self) -> Any:
        """The credentials, and their project."""
        self.check()
        import google.auth

        with _explained():
            return google.auth.default(scopes=[_SCOPE])

    @cached_property
    def _project(self) -> str:
        if not (project := self.project or (not self.has_key and self._default[1])):
            raise InputError("Vertex needs a project. Set provider.project, or ANTHROPIC_VERTEX_PROJECT_ID.")
        return str(project)


@contextmanager
def _explained() -> Iterator[None]:
    from google.auth import exceptions

    try:
        yield
    except exceptions.GoogleAuthError as error:
        said = str(error.args[0] if error.args else error).partition(" To set up")[0].rstrip(".")
        if error.retryable or isinstance(error, exceptions.TransportError):
            raise Unreachable(f"The Google credentials cannot be renewed: {said}.") from None
        raise InputError(
            f"The Google credentials cannot be used: {said}. Run `gcloud auth application-default login`, "
            "or name a key file in GOOGLE_APPLICATION_CREDENTIALS."
        ) from None


def _premium(model: str, region: str) -> float:
    spelt = claude(model)
    return _REGIONAL_PREMIUM if region != "global" and spelt and spelt.version >= _PREMIUM_SINCE else 1


def _error(body: bytes) -> Json | None:
    """Google's own error, which comes in a list where a stream was asked for."""
    with suppress(*MALFORMED):
        whole = json.loads(body)
        error = (whole[0] if isinstance(whole, list) else whole)["error"]
        status, name = int(error["code"]), error["status"]
        if name == "FAILED_PRECONDITION":  # The project may not use the model, or not in this region.
            status = 403
        if isinstance(name, str) and 400 <= status < 600:
            return as_error(status, name, error.get("message"))
    return None


async def _events(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """The stream, with any error of Google's as an error event. One may come as bare JSON, at the end."""
    splitter = Splitter()
    async for chunk in chunks:
        if events := splitter.feed(chunk):
            yield b"".join(map(_restated, events))
    if splitter.rest:
        yield _restated(bytes(splitter.rest))


def _restated(event: bytes) -> bytes:
    error = _error(data_of(event) or event) if b'"error"' in event else None
    return DEFAULT_WIRE.error_event(error) if error else event
