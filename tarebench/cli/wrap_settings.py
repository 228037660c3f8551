"""For `wrap`: the variables in Claude Code's own settings that choose where its calls go."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from tarebench.cli import live
from tarebench.cli.live_cloud import CLOUDS, is_on
from tarebench.holdout.clients import options, split
from tarebench.wire import DEFAULT_WIRE

# No key or path is taken, since a project's settings may be a stranger's.
_FOLLOWED = (
    *(kind.switch_env for kind in CLOUDS.values()),
    *("CLAUDE_CODE_SKIP_BEDROCK_AUTH", "AWS_PROFILE", "AWS_REGION"),
)
_ADDRESSES = (DEFAULT_WIRE.base_url_env, *(kind.base_url_env for kind in CLOUDS.values()))


def read(command: list[str]) -> dict[str, str]:
    """Empty unless `command` is Claude Code. A later source wins, as it does there."""
    name, _, arguments = split(command)
    if name not in ("claude", "claude-code"):
        return {}
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    sources = [f"{home}/settings.json", ".claude/settings.json", ".claude/settings.local.json"]
    found: dict[str, str] = {}
    for source in (*sources, *options(arguments, "--settings", "--settings").values()):
        # Claude Code itself says what is wrong with a file.
        with suppress(OSError, ValueError, LookupError, TypeError):
            stated = json.loads(source if source.lstrip()[:1] == "{" else Path(source).read_bytes())["env"]
            found |= {name: str(stated[name]) for name in (*_FOLLOWED, *_ADDRESSES) if name in stated}
    return found


@contextmanager
def following(settings: Mapping[str, str]) -> Iterator[None]:
    """Choose the cloud and the AWS account as Claude Code will."""
    before = {name: os.environ.get(name) for name in _FOLLOWED if name in settings}
    os.environ.update({name: settings[name] for name in before})
    try:
        yield
    finally:
        for name, value in before.items():
            del os.environ[name]
            os.environ.update({} if value is None else {name: value})


def warn_of_bypass(settings: Mapping[str, str], given: Mapping[str, str]) -> None:
    """`given` holds the variables that send Claude Code to a cloud through the gateway, if any."""
    others = [kind.switch_env for kind in CLOUDS.values() if kind.switch_env not in given]
    addresses = [name for name in _ADDRESSES if name in given] or _ADDRESSES[:1]
    start = "Claude Code's settings set {}, which can send its calls past the meter."
    for name in others:
        if is_on(settings.get(name, "")):
            live.say(f"{start.format(name)} Leave out --provider, and wrap follows that setting.")
    for name in addresses:
        if settings.get(name):
            live.say(f"{start.format(name)} Remove it there, and give the address as --upstream.")
