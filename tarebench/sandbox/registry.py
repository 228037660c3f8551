"""Pulling an image from its registry, and what to do when that fails."""

import re

from docker import DockerClient
from docker.auth import resolve_index_name
from docker.errors import APIError
from docker.utils.config import load_general_config
from urllib3.exceptions import HTTPError

from tarebench.core.endings import Ending
from tarebench.core.errors import Fault

HUB = "docker.io"
ANONYMOUS_PULLS = 100
"""About how many Docker Hub allows in six hours."""
MORE_IDS = "Give your user 262144 ids in /etc/subuid and /etc/subgid, or use an engine that runs as root"


def pull(client: DockerClient, name: str, platform: str) -> None:
    """The SDK's `images.pull` drops the errors that come inside the stream, so this reads the stream."""
    try:
        events = client.api.pull(name, platform=platform, stream=True, decode=True)
        said = [str(event["error"]) for event in events if "error" in event]
    except APIError as error:
        said = [str(error.explanation)]
    except HTTPError as error:
        said = [f"the engine broke off: {error}"]
    if said:
        raise failure(name, said[-1])


def failure(name: str, said: str) -> Fault:
    """A limit or a full disk would fail every later pull too, so it stops the run and drops no block."""
    detail = f"the image {name} could not be pulled: {' '.join(said.split())[:1000].rstrip('.')}"
    if is_limit(said):
        login = "docker login" if registry_of(name) == HUB else f"docker login {registry_of(name)}"
        fix = f"The registry limits pulls. Run `{login}`, or wait: Docker Hub counts them over six hours"
        return Fault(Ending.USAGE_LIMIT, f"{detail}. {fix}")
    if re.search(r"no space left|quota exceeded", said, re.I):
        fix = (
            "The engine's disk is full. Free some space (see `docker system df`), or set sandbox.keep_images"
        )
        return Fault(Ending.INTERRUPTED, f"{detail}. {fix}")
    if re.search(r"lchown.*invalid argument|subordinate IDs|insufficient UIDs|cannot be mapped", said, re.I):
        detail += f". A rootless engine has too few ids for the owners of its files. {MORE_IDS}"
    return Fault(Ending.ENGINE_FAULT, detail)


def is_limit(said: str) -> bool:
    return bool(re.search(r"too ?many ?requests|rate limit", said, re.I))


def registry_of(name: str) -> str:
    first, slash, _ = name.partition("/")
    return resolve_index_name(first) if slash and (re.search("[.:]", first) or first == "localhost") else HUB


def has_login(registry: str) -> bool:
    """Whether Docker's config names the registry. The login itself is not looked at, and may have expired."""
    config = load_general_config()
    names = [name for section in ("auths", "credHelpers") for name in config.get(section) or ()]
    return registry in map(resolve_index_name, names)
