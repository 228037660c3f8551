"""What may leave this machine. Settings are free-form, so a value stays only if it looks like a name."""

import re
import shlex
from collections.abc import Iterable
from typing import Any

from tarebench.core.models import digest

WITHHELD = "withheld"
BLANK = "..."
"""In a command, in place of a value that may be private."""

_KEY = r"\b(?:sk-[\w-]{16,}|gh[pousr]_\w{20,}|hf_[A-Za-z]{20,}|AKIA[0-9A-Z]{16})"
LEAKS = {
    "a key": re.compile(_KEY),
    "a personal path": re.compile(r"(?<![\w./-])/(?:home|Users|root)/[\w.]|\b[A-Z]:\\+Users\\"),
    "a private address": re.compile(
        r"://(?:[^\s/@\"]+@|localhost\b|(?:10|127|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d"
        r"|[\w.-]+\.(?:internal|local|lan|corp)(?![\w.-]))"
    ),
}
"""A last net under the scrubbing: no published file may match these."""

_SECRET_SETTING = re.compile(r"(?:^|[_-])(?:key|token|secret|password|authorization)$", re.IGNORECASE)
_PRIVATE_SETTING = re.compile(
    r"(?:^|_)(?:env|headers|command|args|host|path|prompt|text|instructions|settings)s?$"
)
_HASH = re.compile(r"sha256:[0-9a-f]+")
_NAME = re.compile(r"(?:[\w-]+/)?\w[\w.+-]{0,79}(?::(?!\d+$)[\w.-]{1,64})?", re.ASCII)
_PLACE = re.compile(r"(?:^|[\s=\"'])~?/\S|://|\b\d+\.\d+\.\d+\.\d+\b")
_PUBLIC = re.compile(rf"|https://api\.anthropic\.com/?|{WITHHELD}(?::[0-9a-f]{{12}})?")
_INNER_KEY = re.compile(r"(?<=[{,])\s*([\w-]+)\s*:")
_HEADER_OVERRIDE = re.compile(r"([+~]*provider\.headers\b[^=]*=)(?!null$|\$\{[\w.:]+\}$).*", re.DOTALL)


def printable_command(argv: Iterable[str]) -> str:
    """The command as it was typed, with `...` for a header's value, unless that only names a variable."""
    words = (f"{match[1]}..." if (match := _HEADER_OVERRIDE.fullmatch(word)) else word for word in argv)
    return shlex.join(["tarebench", *words])


def storable_override(override: str) -> str:
    """KEY=VALUE, with dots for a value that may hold a key or a password."""
    key, _, value = override.partition("=")
    if _HEADER_OVERRIDE.fullmatch(override):
        return f"{key}={BLANK}"
    settings = dict.fromkeys((key.rpartition(".")[2], *_INNER_KEY.findall(value)), value)
    secret = without_secrets(settings) != settings or re.search(r"://[^\s/]*@|://\S*\?", value)
    return f"{key}={BLANK}" if secret and not re.fullmatch(r"null|\$\{[\w.:]+\}", value) else override


def shareable_override(override: str) -> str:
    """KEY=VALUE, with dots for a value that may be private."""
    key, equals, value = override.partition("=")
    values = [part.strip() for part in re.split(r"[][{},]", _INNER_KEY.sub("", value))]
    parts = dict.fromkeys((*key.lstrip("+~").split("."), *_INNER_KEY.findall(value)), values)
    inner = [name for name in _INNER_KEY.findall(value) if "{" not in value or not name.isidentifier()]
    return key + equals + (value if scrub(parts) == parts and not inner else BLANK)


def without_secrets(value: Any, setting: str = "") -> Any:
    """Not even a hash of a secret is kept, so a key can change without changing an experiment."""
    if isinstance(value, dict):
        return {name: without_secrets(each, str(name)) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [without_secrets(each, setting) for each in value]
    # A task named for a key has a hash, not a key.
    if not isinstance(value, str) or _HASH.fullmatch(value):
        return value
    return WITHHELD if value and _SECRET_SETTING.search(setting) else re.sub(_KEY, WITHHELD, value)


def scrub(value: Any, *, keep_text: bool = False) -> Any:
    """Settings with each prompt, command, path and address replaced by its hash, so equal ones stay equal.

    `keep_text` is for settings whose sentences are labels.

    >>> scrub({"kind": "note", "lines": 3, "text": "Be brief."})["text"].startswith("withheld:")
    True
    """

    def walk(value: Any, private: bool) -> Any:
        if isinstance(value, dict):
            return {
                name: walk(each, private or (bool(_PRIVATE_SETTING.search(name)) and not keep_text))
                for name, each in value.items()
            }
        if isinstance(value, list):
            return [walk(each, private) for each in value]
        if not isinstance(value, str) or _PUBLIC.fullmatch(value):
            return value
        if private or _PLACE.search(value) or not (keep_text or _NAME.fullmatch(value)):
            return f"{WITHHELD}:{digest(value)[:12]}"
        return value

    return walk(without_secrets(value), False)
