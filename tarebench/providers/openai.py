"""OpenAI, OpenRouter, and any other server that follows OpenAI's API."""

from collections.abc import Mapping
from dataclasses import dataclass

from tarebench.core.prices import Catalog, WireName
from tarebench.core.spellings import claude
from tarebench.providers.base import Provider, Route
from tarebench.wire import Wire, encode


class OpenAIProvider(Provider):
    """A server that takes its key as a bearer token, in whichever formats it serves."""

    key_env: str = "OPENAI_API_KEY"

    def own_wire(self, model: str) -> WireName:
        return "openai_chat"

    def prepare(
        self, route: Route, wire: Wire, path: str, headers: Mapping[str, str], body: bytes
    ) -> tuple[str, dict[str, str], bytes]:
        kept = {name: value for name, value in headers.items() if name != "x-api-key"}
        return super().prepare(route, wire, path, kept, body)


@dataclass(frozen=True)
class _RenamingRoute(Route):
    model: str = ""


class OpenRouterProvider(OpenAIProvider):
    key_env: str = "OPENROUTER_API_KEY"

    def own_wire(self, model: str) -> WireName:
        """Claude caches only where a request has markers, which the built-in agent writes in Messages."""
        return "anthropic" if claude(model) else "openai_chat"

    def route(self, model: str, catalog: Catalog) -> Route:
        """OpenRouter's names begin with the maker's, which a price list's id for the model lacks."""
        route, maker = super().route(model, catalog), catalog.models[model].provider
        if "/" in model or maker not in ("anthropic", "openai") or self.elsewhere(model, catalog):
            return route
        if spelt := claude(model):
            major, minor = spelt.version
            model = f"claude-{spelt.family}-{major}" + f".{minor}" * bool(minor)
        return _RenamingRoute(route.url, route.key, route.headers, f"{maker}/{model}")

    def prepare(
        self, route: Route, wire: Wire, path: str, headers: Mapping[str, str], body: bytes
    ) -> tuple[str, dict[str, str], bytes]:
        if isinstance(route, _RenamingRoute) and "/" not in (request := wire.parse(body))["model"]:
            body = encode(request | {"model": route.model})
        return super().prepare(route, wire, path, headers, body)
