"""How `wrap` points Codex and OpenCode at its gateway, with flags and variables and no change to their files.

Each is first asked where it would send its calls, since its credentials are for there.
"""

import json
import os
import re
import subprocess
import tempfile
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from tarebench.core.errors import InputError
from tarebench.core.models import Json

_CHATGPT = "https://chatgpt.com/backend-api/codex"
_RUNNERS = ("npx", "bunx", "pnpx")
_KEYS = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY", "openrouter": "OPENROUTER_API_KEY"}
"""The providers that OpenCode and conf/provider call by the same name."""
_ASKING_SECONDS = 120


class Client(Protocol):
    """An agent that needs more than a variable to reach the gateway."""

    name: str
    provider: str | None
    """The file of conf/provider for where its calls go, if there is one."""
    address: str | None
    """The base URL that it would use, if that is not the provider's."""
    chosen: str
    """Its own name for its provider."""

    def pointed_at(self, url: str) -> tuple[list[str], dict[str, str]]:
        """The command, and the variables to add, with which `url` is its base URL."""


def split(command: list[str]) -> tuple[str, list[str], list[str]]:
    """The program's name, the words that start it, and its arguments."""
    start = 0
    if Path(command[0]).name in _RUNNERS:
        start = next((index for index, word in enumerate(command) if index and word[:1] != "-"), 0)
    return Path(command[start]).name.partition("@")[0], command[: start + 1], command[start + 1 :]


def recognise(command: list[str], provider: str | None) -> Client | None:
    """`provider` is the user's --provider."""
    name, program, arguments = split(command)
    if name == "codex":
        return Codex(program, arguments)
    return OpenCode(program, arguments, provider) if name in ("opencode", "opencode-ai") else None


class Codex:
    """It ignores OPENAI_BASE_URL, and takes settings as flags."""

    name = "Codex"

    def __init__(self, program: list[str], arguments: list[str]) -> None:
        self._program, self._arguments = program, arguments
        self._settings = options(arguments, "-c", "--config")
        home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
        profiles = [f"{name}.config.toml" for name in options(arguments, "-p", "--profile").values()]
        config: Json = {}
        for name in ("config.toml", *profiles[-1:]):
            with suppress(OSError, ValueError):  # Codex itself says what is wrong with a file.
                config = _merged(config, tomllib.loads((home / name).read_text("utf-8-sig")))
        for setting in self._settings.values():
            config = _merged(config, _setting(setting))
        self.chosen = str(config.get("model_provider") or "openai")
        self._key = (
            "openai_base_url" if self.chosen == "openai" else f"model_providers.{self.chosen}.base_url"
        )
        self.address = _text_at(config, *self._key.split("."))
        self.provider: str | None = "openai" if self.chosen == "openai" or self.address else None
        by_key = os.environ.get("CODEX_API_KEY") and {"exec", "e"} & set(arguments)
        own_login = self.chosen == "openai" and not (self.address or by_key)
        if own_login and "ChatGPT" in "".join(_ask([*program, "login", "status"])):
            self.address = _CHATGPT

    def pointed_at(self, url: str) -> tuple[list[str], dict[str, str]]:
        """Ours follow the user's last setting, since those after a subcommand can replace those before it."""
        # The meter cannot read a compressed request.
        ours = ["-c", f'{self._key}="{url}"', "-c", "features.enable_request_compression=false"]
        place = max(self._settings, default=-1) + 1
        return [*self._program, *self._arguments[:place], *ours, *self._arguments[place:]], {}


class OpenCode:
    """It takes settings in a variable. Of its many providers, that of the model it starts on is metered."""

    name = "OpenCode"

    def __init__(self, program: list[str], arguments: list[str], provider: str | None) -> None:
        self._command = [*program, *arguments]
        inline = os.environ.get("OPENCODE_CONFIG_CONTENT") or "{}"
        if (given := _object(inline)) is None:
            raise InputError("OPENCODE_CONFIG_CONTENT must be a JSON object, so that wrap can add to it.")
        self._inline = given
        # Given that variable, it writes no first config file.
        said, complaint = _ask([*program, "debug", "config"], OPENCODE_CONFIG_CONTENT=inline)
        if (config := _object(said)) is None and (said or complaint):
            raise InputError(f"`opencode debug config` did not give its settings: {complaint[-500:].strip()}")
        model = [config and config.get("model"), *options(arguments, "-m", "--model").values()][-1]
        keyed = next((name for name, key in _KEYS.items() if os.environ.get(key)), "anthropic")
        started_on = str(model).partition("/")[0] if model else _recent_provider() or keyed
        self.chosen = provider if provider and provider in _KEYS else started_on
        self.address = _text_at(config, "provider", self.chosen, "options", "baseURL")
        self.provider = self.chosen if self.chosen in _KEYS else "openai" if self.address else None

    def pointed_at(self, url: str) -> tuple[list[str], dict[str, str]]:
        ours = {"provider": {self.chosen: {"options": {"baseURL": url}}}}
        return self._command, {"OPENCODE_CONFIG_CONTENT": json.dumps(_merged(self._inline, ours))}


def _recent_provider() -> str | None:
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state")
    with suppress(OSError, ValueError, LookupError, TypeError):
        return str(json.loads((state / "opencode/model.json").read_bytes())["recent"][0]["providerID"])
    return None


def _ask(command: list[str], **variables: str) -> tuple[str, str]:
    """What it prints, on each stream. A missing program says nothing here, and is reported when it is run."""
    # Into a pipe, OpenCode may exit before all is written.
    with suppress(OSError), tempfile.TemporaryFile("w+", errors="replace") as out:
        try:
            done = subprocess.run(
                command,
                env=os.environ | variables,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=subprocess.PIPE,
                errors="replace",
                timeout=_ASKING_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise InputError(f"`{' '.join(command)}` gave no answer in {_ASKING_SECONDS} s.") from None
        out.seek(0)
        return out.read(), done.stderr
    return "", ""


def options(arguments: list[str], short: str, long: str) -> dict[int, str]:
    """An option's values, each by the index of the word that holds it."""
    found = {}
    for index, word in enumerate(arguments):
        if word == "--":
            break
        if index and arguments[index - 1] in (short, long):
            found[index] = word
        elif joined := re.fullmatch(f"(?:{short}=?|{long}=)(.+)", word, re.DOTALL):
            found[index] = joined[1]
    return found


def _setting(text: str) -> Json:
    """A setting on Codex's command line, whose value is TOML or else a bare string."""
    key, _, value = text.partition("=")
    for line in (text, f"{key}={json.dumps(value.strip())}"):
        with suppress(ValueError):
            return tomllib.loads(line)
    return {}


def _object(text: str) -> Json | None:
    with suppress(ValueError):
        return value if isinstance(value := json.loads(text), dict) else None
    return None


def _text_at(config: object, *path: str) -> str | None:
    for name in path:
        config = config.get(name) if isinstance(config, dict) else None
    return config if isinstance(config, str) and config else None


def _merged(under: Json, over: Json) -> Json:
    return under | {
        name: _merged(under[name], value)
        if isinstance(value, dict) and isinstance(under.get(name), dict)
        else value
        for name, value in over.items()
    }
