"""The members of a `Wire` that are the same in both formats."""

from collections.abc import Container, Mapping

from tarebench.core.models import Json
from tarebench.wire.openai_shared import errors
from tarebench.wire.openai_shared.content import member, objects, without

HOSTED_TOOLS = "Tools that run at the provider"
CACHE_SECONDS = {"in_memory": 300, "30m": 1800, "12h": 43_200, "24h": 86_400}
_NOT_SETTINGS = (
    *("stream", "stream_options", "metadata", "client_metadata", "user", "safety_identifier"),
    *("prompt_cache_key", "cache_control"),
)


def openrouter_extras(request: Json) -> str | None:
    """What OpenRouter bills beside the tokens of the model that is named."""
    plugins = [plugin for plugin in objects(request.get("plugins")) if plugin.get("enabled", True)]
    if plugins or str(request.get("model")).endswith(":online"):
        return HOSTED_TOOLS
    return "Fallback models (`models`)" if request.get("models") else None


class OpenAIWire:
    """`Wire` says what each member does."""

    list_fields: tuple[str, ...]
    version_header = "openai-version"
    base_url_env = "OPENAI_BASE_URL"
    key_env = "OPENAI_API_KEY"
    least_output = 16
    """The lowest limit on output that OpenAI takes."""

    read_error = staticmethod(errors.read_error)
    ending = staticmethod(errors.ending)
    status_of = staticmethod(errors.status_of)
    too_long = staticmethod(errors.too_long)
    error_body = staticmethod(errors.error_body)

    def token(self, headers: Mapping[str, str]) -> str:
        return headers.get("authorization", "").removeprefix("Bearer ")

    def with_key(self, headers: Mapping[str, str], key: str) -> dict[str, str]:
        return without(dict(headers), "x-api-key", "api-key") | {"authorization": f"Bearer {key}"}

    def features(self, headers: Mapping[str, str]) -> list[str]:
        return sorted(filter(None, headers.get("openai-beta", "").replace(" ", "").split(",")))

    def on_subscription(self, headers: Mapping[str, str]) -> bool:
        return "chatgpt-account-id" in headers

    def client_headers(self, key: str) -> dict[str, str]:
        return {"authorization": f"Bearer {key}", "content-type": "application/json"}

    def session_id(self, request: Json) -> str | None:
        """None, since many sessions may share a `prompt_cache_key`."""
        return None

    def settings(self, request: Json) -> Json:
        return without(request, *self.list_fields, *_NOT_SETTINGS)

    def cache_seconds(self, request: Json) -> float:
        """The default depends on the model, and is at least half an hour."""
        asked = member(request, "prompt_cache_options").get("ttl") or request.get("prompt_cache_retention")
        return CACHE_SECONDS.get(str(asked), CACHE_SECONDS["30m"])

    def drop_stale_thinking(self, request: Json, sent: Container[str]) -> tuple[Json, str]:
        """Reasoning is not bound to the history before it."""
        return request, ""

    def results_turns(self, results: list[Json]) -> list[Json]:
        return results

    def may_be_billed(self, error: Json) -> bool:
        return "timeout" in str(error.get("type"))
