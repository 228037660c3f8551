"""OpenAI, OpenRouter, and any other server that follows OpenAI's API."""

from collections.abc import Mapping

from tarebench.core.prices import WireName
from tarebench.core.spellings import claude
from tarebench.providers.base import Provider, Route
from tarebench.wire import Wire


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


class OpenRouterProvider(OpenAIProvider):
    key_env: str = "OPENROUTER_API_KEY"

    def own_wire(self, model: str) -> WireName:
        """Claude caches only where a request has markers, which the built-in agent writes in Messages."""
        return "anthropic" if claude(model) else "openai_chat"
