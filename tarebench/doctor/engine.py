"""Whether the sandboxes can run: the Docker engine, its architecture, its disk and its images."""

import os
import socket
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import docker
from docker.errors import APIError, DockerException
from requests import RequestException

from tarebench.core.config import Config
from tarebench.core.errors import InputError
from tarebench.core.task import Task
from tarebench.doctor.findings import Finding, failure_of, free_space
from tarebench.sandbox import SANDBOXES, preferred
from tarebench.sandbox.docker import DockerSandboxes
from tarebench.sandbox.images import platform_in
from tarebench.sandbox.registry import ANONYMOUS_PULLS, HUB, MORE_IDS, has_login, registry_of

ENGINE_SECONDS = 3
_ROOMY_GB = 10
_IMAGE_GB = 0.4
"""SWE-bench asks for 120 GB, and Lite has 300 images."""


def sandbox_findings(
    config: Config, tasks: list[Task] | None, *, trusted: bool, own_images: bool = False, unread: int = 0
) -> list[Finding]:
    """`trusted` is whether `sandbox=auto` may fall back to this machine. `unread` tasks are on the hub."""
    auto = config.sandbox.get("kind") == "auto"
    sandboxes = preferred(config.sandbox)
    if not isinstance(sandboxes, DockerSandboxes):
        detail = f"sandbox={sandboxes.kind}"
        if own_images and sandboxes.kind == "local":
            fix = "Start a Docker engine and use sandbox=docker."
            return [Finding(check="engine", status="missing", detail="the tasks need images", fix=fix)]
        return failure_of("engine", f"{detail} cannot run", sandboxes.check) or [
            Finding(check="engine", detail=f"{detail} needs none")
        ]
    detail = "no Docker engine answers"
    try:
        detail += f" at {sandboxes.engine}"
        # A client of its own, because a run's waits minutes for an answer.
        with closing(sandboxes.engine.client(timeout=ENGINE_SECONDS)) as client:
            return list(_engine(client, sandboxes, tasks, unread))
    except InputError as error:
        fix = str(error)
    except (DockerException, RequestException) as error:
        fix = "Start Docker, or choose another engine with DOCKER_HOST or `docker context use`."
        if "Permission denied" in str(error):
            fix = "Join the group that owns the engine's socket (usually `docker`), and log in again."
    if auto and trusted:
        detail += ", so this simulated run would use a temporary folder"
        local = SANDBOXES.build({"kind": "local"})
        return [
            Finding(check="engine", status="note", detail=detail, fix=fix),
            *failure_of("engine", "sandbox=local cannot run", local.check),
        ]
    return [Finding(check="engine", status="missing", detail=detail, fix=fix)]


def _engine(
    client: docker.DockerClient, sandboxes: DockerSandboxes, tasks: list[Task] | None, unread: int
) -> Iterator[Finding]:
    info = client.info()
    yield Finding(
        check="engine",
        detail=f"Docker {info['ServerVersion']} at {sandboxes.engine}, on {info['OperatingSystem']}, "
        f"with {info['NCPU']} cores and {info['MemTotal'] / 2**30:.1f} GiB",
    )
    own = platform_in(info)
    if sandboxes.platform.startswith(own):
        yield Finding(check="architecture", detail=own)
    else:
        yield Finding(
            check="architecture",
            status="note" if info["OSType"] == "linux" else "missing",
            detail=f"the engine is {own}, and tasks' images are pulled for {sandboxes.platform}",
            fix=f"Emulation is slow, and tests may time out. Use a {sandboxes.platform} engine, "
            f"or set sandbox.platform={own} if the images exist for it.",
        )
    names = {task.image for task in tasks or () if task.image}
    names |= {task.environment.recipe.base_image for task in tasks or () if task.environment} - {""}
    if tasks is not None and (not tasks or any(not (t.image or t.build or t.environment) for t in tasks)):
        names.add(sandboxes.base_image)
    absent = [name for name in sorted(names) if not _has(client, name)]
    # Each task on the hub has an image of its own, on Docker Hub.
    pulls = Counter(map(registry_of, absent)) + Counter({HUB: unread})
    # A virtual machine's socket is local too, and its folder for images may have a namesake here.
    local = sandboxes.engine.host.startswith("unix://") and info["Name"] == socket.gethostname()
    yield _room(Path(info["DockerRootDir"]) if local else None, pulls.total(), sandboxes.keep_images)
    yield from _login(pulls[HUB])
    if "name=rootless" in (info.get("SecurityOptions") or ()) and (
        unread or any("matplotlib" in name for name in absent)
    ):
        detail = "the engine is rootless, and by default cannot unpack SWE-bench's matplotlib images"
        yield Finding(check="images", status="note", detail=detail, fix=f"{MORE_IDS}.")
    if tasks is None:
        fix = "The run pulls each task's image when it first needs it."
        yield Finding(check="images", status="note", detail="not known until the tasks are read", fix=fix)
        return
    if absent:
        yield Finding(
            check="images",
            status="note",
            detail=f"{len(absent)} of {len(names)} are not on the engine",
            fix=f"The run pulls them. Try: docker pull --platform {sandboxes.platform} {absent[0]}",
        )
    elif names:
        which = next(iter(names)) + " is" if len(names) == 1 else f"all {len(names)} are"
        yield Finding(check="images", detail=f"{which} on the engine")
    if builds := sum(bool(task.build and not task.image) for task in tasks):
        detail, fix = (
            f"{builds} from Dockerfiles, not checked",
            "`tarebench tasks check` builds and tests them.",
        )
        yield Finding(check="images", status="note", detail=detail, fix=fix)


def _room(root: Path | None, pulls: int, keep: int | None) -> Finding:
    """Whether the engine's disk holds the images that are still to be pulled."""
    held = min(pulls, keep or pulls)
    needed, fix = max(_ROOMY_GB, held * _IMAGE_GB), ""
    if needed > _ROOMY_GB:
        fix = (
            f"{held} images like SWE-bench's take about {needed:.0f} GB. To hold fewer at once, "
            "set sandbox.keep_images=N. "
        )
    if root and os.access(root, os.F_OK):
        return free_space(
            root, "images", needed, f"{fix}See `docker system df`, and remove what you do not need."
        )
    fix += "See `docker system df`, and the free space on the engine's host."
    return Finding(check="disk", status="note", detail="the engine's disk is not visible here", fix=fix)


def _login(pulls: int) -> Iterator[Finding]:
    """Half of the allowance is enough to ask, since other pulls from the same address use it too."""
    if pulls <= ANONYMOUS_PULLS / 2:
        return
    if has_login(HUB):
        yield Finding(check="login", detail="Docker's config names Docker Hub; the login was not tried")
    else:
        yield Finding(
            check="login",
            status="note",
            detail=f"up to {pulls} images come from Docker Hub, which allows about {ANONYMOUS_PULLS} pulls "
            "in six hours without a login",
            fix="Run `docker login`. At the limit the run stops, and can be resumed.",
        )


def _has(client: docker.DockerClient, image: str) -> bool:
    try:
        return bool(client.images.get(image).id)
    except APIError:
        return False
