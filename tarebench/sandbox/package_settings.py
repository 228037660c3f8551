"""The user's settings for pip, uv, Poetry, npm, yarn and Go, which a build needs and no image may keep."""

import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from string import Template
from urllib.parse import unquote

_CERTIFICATES = "SSL_CERT_FILE|REQUESTS_CA_BUNDLE|CURL_CA_BUNDLE|GIT_SSL_CAINFO|NODE_EXTRA_CA_CERTS"
_EVERYWHERE = rf"(?i:(https?|no|all)_proxy)|{_CERTIFICATES}"
_VARIABLES = {
    "python": r"PIP_(\w*INDEX\w*|FIND_LINKS|TRUSTED_HOST|\w*CERT|PROXY|\w*TIMEOUT|RETRIES)"
    r"|UV_(\w*INDEX\w*|FIND_LINKS|INSECURE_HOST|NATIVE_TLS|HTTP_TIMEOUT)"
    r"|POETRY_(HTTP_BASIC|REPOSITORIES|CERTIFICATES)_\w+",
    "node": r"(?i:npm_config_(registry|cafile|strict_ssl|_auth\w*|\w*proxy))"
    r"|NPM_TOKEN|NODE_AUTH_TOKEN|YARN_(NPM_\w+|REGISTRY)",
    "go": "GO(PROXY|NOPROXY|PRIVATE|SUMDB|NOSUMDB|INSECURE)",
}
_PIP = ("$PIP_CONFIG_FILE", "{config}/pip/pip.conf", "{mac}/pip/pip.conf", "~/.pip/pip.conf", "/etc/pip.conf")
# Each file's place in the build's home, and where the user may have it.
_FILES: dict[str, dict[str, tuple[str, ...]]] = {
    "python": {
        ".config/pip/pip.conf": _PIP,
        ".config/uv/uv.toml": ("$UV_CONFIG_FILE", "{config}/uv/uv.toml"),
        ".config/pypoetry/auth.toml": ("{config}/pypoetry/auth.toml", "{mac}/pypoetry/auth.toml"),
    },
    "node": {
        ".npmrc": ("$NPM_CONFIG_USERCONFIG", "~/.npmrc"),
        ".yarnrc": ("~/.yarnrc",),
        ".yarnrc.yml": ("~/.yarnrc.yml",),
    },
    "go": {".config/go/env": ("$GOENV", "{config}/go/env", "{mac}/go/env")},
}
_LOGIN = re.compile(r"(?<=://)[^/\s@]+@")
_SECRET = re.compile(r"(?i)(?:token|password|_auth|authident)\w*\"?[ \t]*[=: ][ \t]*[\"']?([^\s\"'$]{4,})")
_NAMED_PATH = re.compile(
    r"(?im)^([ \t]*(?:cert|client-cert|cafile|find-links)[ \t]*=[ \t]*)([/~$].*?)[ \t\r]*$"
)
_LOCAL_PATH = re.compile(r"(?:^|(?<=[\s,|])|(?<=file://))/[^\s,|]+")


@dataclass
class Settings:
    """What a build is told about package registries."""

    variables: dict[str, str] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    """By their place in the build's home."""
    paths: dict[str, str] = field(default_factory=dict)
    """Certificates and folders of packages that the settings name, with the place of each in a container."""
    folders: list[str] = field(default_factory=list)
    """Variables for the user's own folders, as in `cache=${HOME}/.npm`. They become the build's home."""

    def exports(self) -> str:
        folders = (f'export {name}="$HOME"' for name in self.folders)
        lines = (f"export {name}={shlex.quote(value)}" for name, value in self.variables.items())
        return "\n".join([*folders, 'export XDG_CONFIG_HOME="$HOME/.config"', *lines])

    @property
    def _text(self) -> str:
        variables = (f"{name}={value}" for name, value in self.variables.items())
        files = (Template(os.fsdecode(file)).safe_substitute(self.variables) for file in self.files.values())
        return "\n".join([*variables, *files])

    @property
    def logins(self) -> set[str]:
        """Each `user:password@` of an address."""
        return set(_LOGIN.findall(self._text))

    @property
    def secrets(self) -> set[str]:
        passwords = {login[:-1].rpartition(":")[2] for login in self.logins}
        return {*_SECRET.findall(self._text), *passwords, *map(unquote, passwords)} - {""}

    def redact(self, text: str) -> str:
        for secret in sorted(self.secrets, key=len, reverse=True):
            text = text.replace(secret, "****")
        return text


def read(language: str, *, in_container: bool) -> Settings:
    """The settings of this machine's user for the package managers of one language, and no others."""
    settings = Settings()

    def place(path: str) -> str:
        if not in_container or not Path(unquote(path)).exists():
            return path
        return settings.paths.setdefault(unquote(path), f"/run/settings/{len(settings.paths)}")

    def place_named(found: re.Match[str]) -> str:
        path = os.path.expanduser(os.path.expandvars(found[2]))  # noqa: PTH111
        return found[1] + (place(path) if path.startswith("/") else found[2])

    folders = {
        "config": os.environ.get("XDG_CONFIG_HOME") or "~/.config",
        "mac": "~/Library/Application Support",
    }
    referred = set()
    for target, sources in {".netrc": ("$NETRC", "~/.netrc"), **_FILES.get(language, {})}.items():
        paths = (Path(os.path.expandvars(source.format(**folders))).expanduser() for source in sources)
        if path := next((path for path in paths if path.is_file() and os.access(path, os.R_OK)), None):
            text = _NAMED_PATH.sub(place_named, os.fsdecode(path.read_bytes()))
            settings.files[target] = os.fsencode(text)
            referred |= set(re.findall(r"\$\{(\w+)", text))
    wanted = re.compile("|".join(filter(None, [_EVERYWHERE, _VARIABLES.get(language)])))
    for name, value in os.environ.items():
        if name in referred and not wanted.fullmatch(name) and value[:1] == "/" and Path(value).is_dir():
            settings.folders.append(name)
        elif name in referred or wanted.fullmatch(name):
            whole = value.startswith("/") and Path(value).exists()
            settings.variables[name] = (
                place(value) if whole else _LOCAL_PATH.sub(lambda m: place(m[0]), value)
            )
    return settings
