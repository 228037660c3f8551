"""For `wrap`: where a command's model calls go, and how it is told of the gateway."""

import os
from argparse import Namespace
from dataclasses import dataclass

from tarebench.cli import live
from tarebench.core.errors import InputError
from tarebench.core.installed import user_folders
from tarebench.holdout.arm import read_choice
from tarebench.holdout.clients import Client, recognise
from tarebench.proxies.host import environment_for
from tarebench.wire import DEFAULT_WIRE, WIRES_BY_NAME

_ANTHROPIC, _OPENAI = DEFAULT_WIRE.base_url_env, WIRES_BY_NAME["openai_responses"].base_url_env
_VARIABLES = {"openai": (_OPENAI,), "openrouter": (_ANTHROPIC, _OPENAI)}
"""By a provider's kind. No other is set, or a key for one provider would be sent to another."""
_OUTER_DIFFERS = "TAREBENCH_OUTER_NOT_ANTHROPIC"
"""For a nested wrap: the outer one's upstream is no place for Anthropic's key."""


@dataclass(frozen=True)
class Target:
    command: list[str]
    args: Namespace
    """The user's, with the provider and the upstream that the command would use by itself."""
    variables: tuple[str, ...]
    """Those that name the address of this provider."""
    client: Client | None
    version: str
    """What follows the gateway's address in the client's base URL."""

    def launch(self, url: str) -> tuple[list[str], dict[str, str]]:
        """The command and its environment, for a gateway at `url`."""
        environment = {name: value for name, value in environment_for(url).items() if name != _ANTHROPIC}
        environment |= {name: os.environ[name] for name in (_ANTHROPIC,) if name in os.environ}
        environment[_OUTER_DIFFERS] = "" if _ANTHROPIC in self.variables else "1"
        if not self.client:
            addresses = {_ANTHROPIC: url, _OPENAI: f"{url}/v1"}
            return self.command, environment | {name: addresses[name] for name in self.variables}
        live.say(f"Only {self.client.name}'s calls to its provider {self.client.chosen} are metered.")
        command, variables = self.client.pointed_at(url + self.version)
        return command, environment | variables


def target_of(command: list[str], args: Namespace) -> Target:
    provider, upstream, version = args.provider, args.upstream, "/v1"
    if client := recognise(command, provider):
        if not (client.provider or provider or upstream):
            raise InputError(
                f"{client.name} would use its provider {client.chosen}, whose address is unknown. "
                "Give it as --upstream."
            )
        if client.address and not (upstream or provider not in (None, client.provider)):
            address = client.address.rstrip("/")
            upstream, version = address.removesuffix("/v1"), "/v1" if address.endswith("/v1") else ""
        provider = provider or client.provider or "openai"
    elif os.environ.get(_OUTER_DIFFERS):
        provider = provider or "anthropic"
    kind = read_choice("provider", provider, user_folders(args.config_dir)).get("kind") if provider else None
    chosen = Namespace(**vars(args) | {"provider": provider, "upstream": upstream})
    return Target(command, chosen, _VARIABLES.get(str(kind), (_ANTHROPIC,)), client, version)
