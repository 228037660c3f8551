"""OpenAI, OpenRouter, and any other server that follows OpenAI's API."""

from collections.abc import Mapping

from tarebench.providers.base import Provider, Route
from tarebench.wire import Wire


class OpenAIProvider(Provider):
    """A server that takes its key as a bearer token, in whichever formats it serves."""

    key_env: str = "OPENAI_API_KEY"

    def prepare(
        self, route: Route, wire: Wire, path: str, headers: Mapping[str, str], body: bytes
    ) -> tuple[str, dict[str, str], bytes]:
        kept = {name: value for name, value in headers.items() if name != "x-api-key"}
        return super().prepare(route, wire, path, kept, body)


class OpenRouterProvider(OpenAIProvider):
    key_env: str = "OPENROUTER_API_KEY"
