"""What Bedrock and Vertex share: they serve the Messages format at addresses of their own."""

import os
import re
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from tarebench.core.errors import InputError
from tarebench.core.installed import require
from tarebench.core.models import Json
from tarebench.core.prices import Catalog, Endpoint
from tarebench.providers.base import Provider, Route
from tarebench.wire import DEFAULT_WIRE, Wire

REGION = r"^[a-z][a-z0-9-]{1,40}$"
_FIRST_VERSION = "2023-06-01"
_TYPES = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    408: "timeout_error",
    413: "request_too_large",
    429: "rate_limit_error",
    503: "overloaded_error",
    504: "timeout_error",
}
_DAILY = re.compile(r"per[ _]day", re.IGNORECASE)


@dataclass(frozen=True)
class CloudRoute(Route):
    """A route to the cloud, as against a model's own endpoint. With no key, the vendor's library signs."""


class CloudCall(NamedTuple):
    """What the path of a client's own call to a cloud says."""

    model: str
    stream: bool
    premium: float = 1.0


def as_error(status: int, name: str, message: object) -> Json:
    """A cloud's error in the Messages form. `status` is the one under which that API would send it."""
    if status == 429 and _DAILY.search(str(message)):
        status = 402
    kind = _TYPES.get(status, "api_error" if status >= 500 else "invalid_request_error")
    return {"type": kind, "message": f"{name}: {message}", "status": status}


class Cloud(Provider):
    """A cloud that resells Claude. Credentials come from `key_env` if it is set, or else from its library."""

    title: ClassVar[str]
    library: ClassVar[tuple[str, str]]
    """The distribution that it needs, and the extra that installs it."""
    switch_env: ClassVar[str]
    base_url_env: ClassVar[str]
    """The variables that send Claude Code to this cloud, and to another address for it."""
    first_version: ClassVar[str]
    """Its own name for the API's first version."""
    prepare_blocks: ClassVar[bool] = True

    def check(self) -> None:
        require(*self.library)

    def endpoint(self, model: str, catalog: Catalog) -> Endpoint:
        if self.elsewhere(model, catalog) or catalog.models[model].provider == "simulated":
            return super().endpoint(model, catalog)
        self.check_name(model, catalog)
        return Endpoint(base_url=self.base_url or self.address(), key_env=self.key_env)

    def route(self, model: str, catalog: Catalog) -> Route:
        if self.elsewhere(model, catalog):
            return super().route(model, catalog)
        self.check()
        url = self.endpoint(model, catalog).base_url.rstrip("/")
        key = super().route(model, catalog).key if self.has_key else ""
        self.check_settings()
        if not key:
            self.check_credentials()
        return CloudRoute(url, key, self.headers)

    @property
    def has_key(self) -> bool:
        return bool(os.environ.get(self.key_env, "").strip())

    def prepare(
        self, route: Route, wire: Wire, path: str, headers: Mapping[str, str], body: bytes
    ) -> tuple[str, dict[str, str], bytes]:
        if not isinstance(route, CloudRoute):
            return super().prepare(route, wire, path, headers, body)
        if wire is not DEFAULT_WIRE:
            raise InputError(
                f"the agent posted to {wire.path}, and {self.title} is reached only in the Messages format. "
                "Use agent=builtin or agent=claude_code"
            )
        kept = {name: value for name, value in headers.items() if name not in ("x-api-key", "authorization")}
        kept |= route.headers | {"content-type": "application/json"}
        version = kept.pop(wire.version_header, _FIRST_VERSION)
        stated = {"anthropic_version": self.first_version if version == _FIRST_VERSION else version}
        return self.request(
            route, kept, wire.parse(body) | stated, counting=path.partition("?")[0] in wire.free_paths
        )

    def upstream(self, models: set[str], catalog: Catalog) -> Literal["simulated", "unverified", "real"]:
        others = {model for model in models if self.base_url or self.elsewhere(model, catalog)}
        return super().upstream(others, catalog)

    @abstractmethod
    def address(self, region: str | None = None) -> str:
        """The cloud's own base URL, by default for the region that is set."""

    @abstractmethod
    def check_name(self, model: str, catalog: Catalog) -> None:
        """Raise an InputError for a name that is another seller's."""

    @abstractmethod
    def credentials_source(self) -> str:
        """Where the library finds credentials, without using them. Raises InputError if it finds none."""

    @abstractmethod
    def check_settings(self) -> None:
        """Raise an InputError if it lacks credentials, a region or a project. It uses none of them."""

    @abstractmethod
    def check_credentials(self) -> None:
        """Raise an InputError unless the library's credentials work. Only the first check may wait."""

    @abstractmethod
    def request(
        self, route: Route, headers: dict[str, str], request: Json, *, counting: bool
    ) -> tuple[str, dict[str, str], bytes]:
        """What `prepare` returns. `counting` asks for a count of the request's tokens."""

    # On live work the client speaks to the cloud itself, and the gateway stands in between.

    @abstractmethod
    def call_at(self, path: str) -> CloudCall | None:
        """None unless `path`, which is decoded, is that of a model call."""

    @abstractmethod
    def native(self, request: Json) -> Json:
        """The body of a Messages request, without what the path says."""

    @abstractmethod
    def onward(
        self, method: str, path: str, headers: Mapping[str, str], body: bytes
    ) -> tuple[str, dict[str, str]]:
        """The address and headers under which a client's request goes on. Header names are in lower case."""
