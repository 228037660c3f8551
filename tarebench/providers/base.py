"""Where model calls go."""

import os
import re
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import ClassVar, Literal
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from tarebench.core.errors import InputError
from tarebench.core.experiment import Experiment
from tarebench.core.kinds import Kind
from tarebench.core.models import Json
from tarebench.core.prices import BaseUrl, Catalog, Endpoint, Url, WireName
from tarebench.core.task import Task
from tarebench.wire import WIRES_BY_NAME, Wire, join_url

KNOWN_HOSTS = {"api.anthropic.com", "api.openai.com", "openrouter.ai"}
SIMULATED_HEADER = "x-tarebench-simulated"
REFERENCE_FILE = '"$TAREBENCH_STATE/reference"'

_COSTLY_RETRIES = 4
_SUBSCRIPTION_TOKENS = ("sk-ant-oat", "sk-ant-ort")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]{1,100}", re.ASCII)
_HEADER_VALUE = re.compile(r"[ -~]{1,8192}")
# These carry the key, frame the message, or could change a result without the run recording it.
_RESERVED_HEADERS = re.compile(
    r"x-api-key|authorization|anthropic-(?:beta|version)|host|connection|keep-alive|te|trailer|upgrade"
    r"|expect|(?:transfer|accept)-encoding|(?:content|proxy|x-tarebench)-.*"
)
_SHORTEST_SECRET = 8
_TOKEN_HEADERS = ("authorization", "x-amz-security-token")


class Unreachable(InputError):
    """The server that renews credentials did not answer, so another try may succeed."""


@dataclass(frozen=True)
class Route:
    url: str
    key: str = field(repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False, hash=False)

    def redact(self, said: bytearray, sent: Mapping[str, str] | None = None) -> bytearray:
        """An error's body, without the key, a header's value or a token in `sent` that it may quote."""
        if self.key:
            said = said.replace(self.key.encode(), b"[key]")
        for value in (*self.headers.values(), *((sent or {}).get(name, "") for name in _TOKEN_HEADERS)):
            for secret in (value, value.rpartition(" ")[2]):
                if len(secret) >= _SHORTEST_SECRET:
                    said = said.replace(secret.encode(), b"[header]")
        return said


class Provider(Kind):
    """Any server of the Messages API. Its address comes from here alone, never from the environment."""

    paid: ClassVar[bool] = True
    prepare_blocks: ClassVar[bool] = False
    """Whether `prepare` may wait for a server, and so must run off the event loop."""
    operational: ClassVar[set[str]] = {
        "key_env",
        "workspace_id",
        "headers",
        "http_proxy",
        "retries",
        "backoff_s",
        "max_wait_s",
        "timeout_s",
    }
    """Settings that cannot change a result, so a resumed run may change them."""

    base_url: BaseUrl | None = None
    key_env: str = "ANTHROPIC_API_KEY"
    endpoints: dict[str, Endpoint] = Field(default_factory=dict)
    """Other servers, each for the models whose price list has that `provider`."""
    serves: str | None = None
    """For an address that is no known provider's: your statement of the real model behind it."""
    workspace_id: str | None = Field(default=None, pattern=r"^[A-Za-z0-9_-]{1,200}$")
    """The workspace that pays, for a key that spans several."""
    headers: dict[str, str] = Field(default_factory=dict, repr=False, exclude=True)
    """Sent with every call to `base_url`. Their values may be secret, so they are never written down."""
    http_proxy: Url | None = None
    retries: int = Field(default=20, ge=0, le=20)
    backoff_s: float = Field(default=0.5, ge=0)
    max_wait_s: float = Field(default=300, ge=0)
    """A longer `retry-after` stops the run."""
    timeout_s: float = Field(default=900, gt=0)

    @field_validator("headers", mode="before")
    @classmethod
    def _sendable(cls, given: object) -> dict[str, str]:
        """No message quotes a value, or a bad name, which may hold one."""
        if not isinstance(given, dict | None):
            raise ValueError("give each header as provider.headers.NAME=VALUE")
        headers = {}
        for name, value in (given or {}).items():
            if not _HEADER_NAME.fullmatch(name := str(name).lower()):
                raise ValueError(
                    "a header's name may hold letters, digits and hyphens, but no space or colon"
                )
            if _RESERVED_HEADERS.fullmatch(name):
                raise ValueError(f"{name} cannot be set here, since the gateway or the agent sets it")
            if value is None:
                continue
            if value == "...":
                raise ValueError(
                    f"a printed command leaves out the value of {name}. Put it in place of the dots"
                )
            if type(value) not in (str, int) or not _HEADER_VALUE.fullmatch(text := str(value).strip()):
                raise ValueError(f"the value of {name} must be one line of ASCII text, in quotes if need be")
            headers[name] = text
        return headers

    @property
    def retries_given(self) -> bool:
        return "retries" in self.model_fields_set

    @property
    def costly_retries(self) -> int:
        """The retries after failures that may be billed: few, unless the user has set a number."""
        return self.retries if self.retries_given else _COSTLY_RETRIES

    def endpoint(self, model: str, catalog: Catalog) -> Endpoint:
        if catalog.models[model].provider == "simulated":
            raise InputError(
                f"{model} exists only in the simulated provider. Name a real model in its place."
            )
        if own := self.elsewhere(model, catalog):
            return own
        if not self.base_url:
            raise InputError("provider.base_url is not set.")
        return Endpoint(base_url=self.base_url, key_env=self.key_env)

    def elsewhere(self, model: str, catalog: Catalog) -> Endpoint | None:
        """The model's server, if that is not this provider."""
        return catalog.models[model].endpoint or self.endpoints.get(catalog.models[model].provider)

    def wire(self, model: str, catalog: Catalog) -> Wire:
        """The format in which tarebench's own clients call a model."""
        other = self.elsewhere(model, catalog)
        return WIRES_BY_NAME[other.wire if other else self.own_wire(model)]

    def own_wire(self, model: str) -> WireName:
        return "anthropic"

    def premium(self, model: str, catalog: Catalog) -> float:
        """What this provider multiplies a model's list price by."""
        return 1

    def reference_file(self, task: Task) -> str | None:
        """What the sandbox gets as REFERENCE_FILE. Only the simulator needs one, for a long fix."""
        return None

    def route(self, model: str, catalog: Catalog) -> Route:
        endpoint = self.endpoint(model, catalog)
        key = os.environ.get(endpoint.key_env, "").strip()
        if not key:
            raise InputError(
                f"{endpoint.key_env} is not set. Export your key in it, or try the experiment for free "
                "with provider=simulated."
            )
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"{endpoint.key_env} holds characters that no key has. Copy the key again.")
        if key.removeprefix("Bearer ").startswith(_SUBSCRIPTION_TOKENS):
            raise InputError(
                f"{endpoint.key_env} holds a Claude subscription's token. Anthropic's terms forbid a program "
                "to take such a token and make calls with it. Use an API key from the Claude Console: "
                "a Max plan's monthly API credit can pay for the run."
            )
        workspace = {"anthropic-workspace-id": self.workspace_id} if self.workspace_id else {}
        # A model with an endpoint of its own is another provider's, who must not see these.
        headers = {} if self.elsewhere(model, catalog) else self.headers | workspace
        return Route(endpoint.base_url.rstrip("/"), key, headers)

    def prepare(
        self, route: Route, wire: Wire, path: str, headers: Mapping[str, str], body: bytes
    ) -> tuple[str, dict[str, str], bytes]:
        """The address, headers and body to post for a client's request. It is asked before every try."""
        return join_url(route.url, path), wire.with_key(headers, route.key) | route.headers, body

    def unframe(self, content_type: str, chunks: AsyncIterator[bytes]) -> tuple[str, AsyncIterator[bytes]]:
        """A reply's content type and body as the wire has them, for a provider that frames them otherwise."""
        return content_type, chunks

    def read_error(self, status: int, headers: Mapping[str, str], body: bytes) -> Json | None:
        """An error of the provider's own that is not in the wire's form, as the wire would have it."""
        return None

    def token_count(self, body: bytes) -> bytes:
        """The reply to a request for a count of tokens, as the wire has it."""
        return body

    def upstream(self, models: set[str], catalog: Catalog) -> Literal["simulated", "unverified", "real"]:
        hosts = {urlsplit(self.endpoint(model, catalog).base_url).hostname for model in models}
        return "real" if self.serves or hosts <= KNOWN_HOSTS else "unverified"

    @contextmanager
    def serving(self, experiment: Experiment, tasks: list[Task], catalog: Catalog) -> Iterator["Provider"]:
        """The provider, ready for calls. A real one is ready already."""
        yield self
