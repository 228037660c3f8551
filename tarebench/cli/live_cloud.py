"""The choice of a cloud for `proxy` and `wrap`."""

import os
from pathlib import Path

from tarebench.core.errors import InputError
from tarebench.core.models import Json, validate
from tarebench.holdout.arm import read_choice
from tarebench.holdout.gateway.cloud import OUTER_CLOUD, LiveCloud
from tarebench.providers.bedrock import BedrockProvider
from tarebench.providers.cloud import Cloud
from tarebench.providers.vertex import VertexProvider

CLOUDS: dict[str, type[Cloud]] = {"bedrock": BedrockProvider, "vertex": VertexProvider}


def is_on(value: str) -> bool:
    return value.lower() in ("1", "true", "yes", "on")


def chosen(written: Json | None, upstream: str | None, folders: tuple[Path, ...]) -> LiveCloud | None:
    """The cloud in `written`, the file that --provider names. Without one, Claude Code's variables choose."""
    if written is None:
        used = [name for name, kind in CLOUDS.items() if is_on(os.environ.get(kind.switch_env, ""))]
        written = read_choice("provider", used[0], folders) if used else {}
    if not (kind := CLOUDS.get(str(written.get("kind")))):
        return None
    address = upstream or written.get("base_url") or os.environ.get(OUTER_CLOUD)
    stated = {name: value for name, value in written.items() if value != ""}
    provider = validate(kind, stated | {"base_url": address}, "provider")
    if isinstance(provider, BedrockProvider):
        try:
            provider.check()
            if not (provider.has_key or is_on(os.environ.get("CLAUDE_CODE_SKIP_BEDROCK_AUTH", ""))):
                provider.credentials_source()
        except InputError as error:
            raise InputError(
                f"The agent's calls to Bedrock cannot be passed on. {error}\n"
                "If it does not use Bedrock, name its provider, as in --provider anthropic."
            ) from None
    return LiveCloud(provider, real=bool(provider.serves) or not address)
