"""The distil-llm library, as it serves a client that uses the prompt cache."""

import os

from pydantic import PrivateAttr

from tarebench.core.errors import InputError
from tarebench.core.installed import require
from tarebench.core.models import Json, digest
from tarebench.interventions.base import WIRE, RequestIntervention
from tarebench.wire.anthropic.messages import blocks, mark_newest, plain_result, unmarked
from tarebench.wire.anthropic.turns import map_result_blocks
from tarebench.wire.anthropic.wire import AnthropicWire


class Distil(RequestIntervention):
    expand: bool = True
    """Offer the tool that brings back an original."""
    refetch: bool = True
    """Leave whole a result that fetches again what was digested."""

    _originals: dict[str, str] = PrivateAttr(default_factory=dict)
    _shown: dict[str, object] = PrivateAttr(default_factory=dict)

    def check(self) -> None:
        self.versions()
        if "DISTIL_VISION" in os.environ:
            raise InputError(
                "DISTIL_VISION changes what distil does. Unset it, so that the run can be repeated."
            )

    def versions(self) -> dict[str, str]:
        return {"distil-llm": require("distil-llm", extra="distil")}

    def rewrite(self, request: Json) -> Json:
        from distil.adapters.anthropic import compress_messages

        if (name := WIRE.get().name) != AnthropicWire.name:
            raise InputError(f"distil's library is run on Messages requests only, and this is {name}.")
        messages = map_result_blocks(request["messages"], plain_result)
        if not messages or not blocks(messages[-1]["content"]):
            return request
        # Without a breakpoint on the newest block, the library leaves recent results whole, and
        # digests them later. That is not what a caching client is served.
        marker = blocks(messages[-1]["content"])[-1].get("cache_control")
        marked = mark_newest(messages, marker)
        compressed, store = compress_messages(marked, persist=False, refetch=self.refetch)
        self._originals |= {handle: store.expand(handle) for handle in store.handles}
        served = map_result_blocks(compressed, self._as_first_shown)
        for before, after in zip(marked, served, strict=True):
            for old, new in zip(blocks(before["content"]), blocks(after["content"]), strict=False):
                if old != new:
                    self.acted(old.get("tool_use_id") or digest(unmarked(old)))
        if not marker:
            served[-1] = {**served[-1], "content": [unmarked(block) for block in served[-1]["content"]]}
        return {**request, "messages": served}

    def _as_first_shown(self, result: Json) -> Json:
        """The library may revise an earlier result, which would break the cache."""
        if "content" not in result:
            return result
        return {**result, "content": self._shown.setdefault(result["tool_use_id"], result["content"])}

    def tools(self) -> list[Json]:
        from distil.expand import EXPAND_TOOL

        return [EXPAND_TOOL] if self.expand else []

    def answer(self, name: str, arguments: Json) -> str:
        from distil.expand import miss_text

        handle = str(arguments.get("handle"))
        return self._originals.get(handle) or str(miss_text(handle))
