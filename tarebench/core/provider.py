"""Where model calls go."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import ClassVar, Literal
from urllib.parse import urlsplit

from pydantic import Field

from tarebench.core.errors import InputError
from tarebench.core.experiment import Experiment
from tarebench.core.kinds import Kind
from tarebench.core.prices import BaseUrl, Catalog, Endpoint, Url
from tarebench.core.task import Task

KNOWN_HOSTS = {"api.anthropic.com"}
SIMULATED_HEADER = "x-tarebench-simulated"


@dataclass(frozen=True)
class Route:
    url: str
    key: str = field(repr=False)


class Provider(Kind):
    """Any server of the Messages API. Its address comes from here alone, never from the environment."""

    paid: ClassVar[bool] = True
    operational: ClassVar[set[str]] = {
        "key_env",
        "http_proxy",
        "retries",
        "backoff_s",
        "max_wait_s",
        "timeout_s",
    }
    """Settings that cannot change a result, so a resumed run may change them."""

    base_url: BaseUrl | None = None
    key_env: str = "ANTHROPIC_API_KEY"
    serves: str | None = None
    """For an address that is no known provider's: your statement of the real model behind it."""
    http_proxy: Url | None = None
    retries: int = Field(default=4, ge=0, le=20)
    backoff_s: float = Field(default=0.5, ge=0)
    max_wait_s: float = Field(default=300, ge=0)
    """A longer `retry-after` stops the run."""
    timeout_s: float = Field(default=900, gt=0)

    def endpoint(self, model: str, catalog: Catalog) -> Endpoint:
        if catalog.models[model].provider == "simulated":
            raise InputError(
                f"{model} exists only in the simulated provider. Name a real model in its place: "
                "conf/prices/second_provider.yaml.example shows how to add one."
            )
        if own := catalog.models[model].endpoint:
            return own
        if not self.base_url:
            raise InputError("provider.base_url is not set.")
        return Endpoint(base_url=self.base_url, key_env=self.key_env)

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
        return Route(endpoint.base_url.rstrip("/"), key)

    def upstream(self, models: set[str], catalog: Catalog) -> Literal["simulated", "unverified", "real"]:
        hosts = {urlsplit(self.endpoint(model, catalog).base_url).hostname for model in models}
        return "real" if self.serves or hosts <= KNOWN_HOSTS else "unverified"

    @contextmanager
    def serving(self, experiment: Experiment, tasks: list[Task], catalog: Catalog) -> Iterator["Provider"]:
        """The provider, ready for calls. A real one is ready already."""
        yield self
