"""What this machine has and lacks for a run, found by looking: nothing is pulled, built, sent or spent."""

import os
import re
import shutil
import socket
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

import docker
from docker.errors import APIError, DockerException
from requests import RequestException

from tarebench.core.config import Config
from tarebench.core.errors import InputError
from tarebench.core.installed import require
from tarebench.core.kinds import Kind
from tarebench.core.models import Frozen
from tarebench.core.prices import Catalog
from tarebench.core.task import Task
from tarebench.providers.base import Provider
from tarebench.providers.cloud import Cloud
from tarebench.runner.engine import ENGINES
from tarebench.sandbox import SANDBOXES, preferred
from tarebench.sandbox.docker import DockerSandboxes
from tarebench.sandbox.images import platform_in
from tarebench.sandbox.registry import ANONYMOUS_PULLS, HUB, MORE_IDS, has_login, registry_of
from tarebench.setup.base import PROVIDERS, Setup
from tarebench.setup.benchmark import BenchmarkSetup
from tarebench.studies import STUDIES
from tarebench.studies.paid import PaidStudy

ENGINE_SECONDS = 3
STALE_DAYS = 90
_LEAST_GB, _ROOMY_GB = 0.1, 10
_IMAGE_GB = 0.4
"""SWE-bench asks for 120 GB, and Lite has 300 images."""
_REQUIREMENT = re.compile(r"([\w.-]+).*; *extra == ['\"](?!dev['\"])([\w-]+)")


class Finding(Frozen):
    check: str
    status: Literal["ok", "note", "missing"] = "ok"
    """`missing` only for what the named experiment cannot run without."""
    detail: str
    fix: str = ""


def examine(config: Config, *, named: bool) -> list[Finding]:
    """Unless an experiment is `named`, nothing is needed, so each lack is a note."""
    if named and config.arms:
        study = STUDIES.build(config.study, "study")
        setup = study.setup(config) if isinstance(study, PaidStudy) else BenchmarkSetup.of(config)
        if study.calls_models:
            return list(_experiment(setup))
        return [_output(config.folder), *_installed(setup.parts())]
    return [
        *map(_optional, _machine(config)),
        _output(config.folder) if named else _optional(_output(Path())),
    ]


def _optional(finding: Finding) -> Finding:
    return finding.model_copy(update={"status": "note"}) if finding.status == "missing" else finding


def _machine(config: Config) -> Iterator[Finding]:
    """For no experiment, or one that runs no trials."""
    catalog, provider = Catalog.load(config.conf_dirs), PROVIDERS.build(config.provider, "provider")
    yield from _sandbox(config, [], trusted=False)
    yield from _extras()
    yield from _cloud(provider) if isinstance(provider, Cloud) else _keys(provider, {provider.key_env})
    yield from _prices(catalog, set(catalog.checked))


def _experiment(setup: Setup[Any]) -> Iterator[Finding]:
    config, tasks, unread = setup.config, None, 0
    try:
        if not (unread := setup.to_download()):
            tasks = list(setup.tasks)
        yield Finding(check="tasks", detail=f"{len(tasks)} load" if tasks else "downloaded by the run")
    except InputError as error:
        yield Finding(check="tasks", status="missing", detail="they do not load", fix=str(error))
    if setup.uses_sandboxes:
        own_images = tasks is None or any(task.image or task.build for task in tasks)
        trusted = not setup.provider.paid and not own_images
        yield from _sandbox(config, tasks, trusted=trusted, own_images=own_images, unread=unread)
    yield _output(config.folder)
    yield from _installed([*setup.parts(), ENGINES.build(config.engine, "engine")])
    yield from _models(setup.provider, setup.catalog, sorted(setup.models()))


def _installed(parts: Iterable[Kind]) -> Iterator[Finding]:
    steps = [(part.kind, step) for part in parts for step in (part.check, part.versions)]
    lacking = [one for kind, step in steps for one in _failure("extras", f"{kind} cannot run", step)]
    yield from dict.fromkeys(lacking) or [Finding(check="extras", detail="all that it uses is installed")]


def _models(provider: Provider, catalog: Catalog, models: list[str]) -> Iterator[Finding]:
    variables = set()
    if isinstance(provider, Cloud):
        yield from (found := list(_cloud(provider)))
        if any(finding.status == "missing" for finding in found):
            return
    for model in models if provider.paid else ():
        try:
            variables.add(provider.endpoint(model, catalog).key_env)
            catalog.models[model].price(datetime.now(UTC).date())
        except InputError as error:
            yield Finding(check="prices", status="missing", detail=f"{model} cannot be used", fix=str(error))
    yield from _keys(provider, variables - {provider.key_env} if isinstance(provider, Cloud) else variables)
    used = {model: catalog.models[model] for model in models}
    yield from _prices(catalog, {model.provider for model in used.values() if not model.origin})
    for name in (name for name, model in used.items() if model.origin):
        yield Finding(check="prices", detail=f"{name}: from {used[name].origin}")


def _failure(check: str, detail: str, step: Callable[[], object]) -> list[Finding]:
    try:
        step()
    except InputError as error:
        return [Finding(check=check, status="missing", detail=detail, fix=str(error))]
    return []


def _sandbox(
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
        return _failure("engine", f"{detail} cannot run", sandboxes.check) or [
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
            *_failure("engine", "sandbox=local cannot run", local.check),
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
        return _disk(root, "images", needed, f"{fix}See `docker system df`, and remove what you do not need.")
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


def _output(folder: Path) -> Finding:
    nearest = next(
        path for path in (folder.absolute(), *folder.absolute().parents) if os.access(path, os.F_OK)
    )
    fix = "Choose another folder with out=DIR."
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        return Finding(check="disk", status="missing", detail=f"{nearest} is not a writable folder", fix=fix)
    return _disk(nearest, "runs", 1, f"Free some space. {fix}")


def _disk(folder: Path, use: str, roomy_gb: float, fix: str) -> Finding:
    free = shutil.disk_usage(folder).free / 1e9
    detail = f"{free:.1f} GB free for {use} in {folder}"
    if free >= roomy_gb:
        return Finding(check="disk", detail=detail)
    return Finding(check="disk", status="missing" if free < _LEAST_GB else "note", detail=detail, fix=fix)


def _extras() -> Iterator[Finding]:
    for match in filter(None, map(_REQUIREMENT.match, metadata.requires("tarebench") or ())):
        try:
            yield Finding(check="extras", detail=f"{match[2]}: {match[1]} {require(match[1], match[2])}")
        except InputError as error:
            yield Finding(check="extras", status="note", detail=f"{match[2]} is absent", fix=str(error))


def _cloud(provider: Cloud) -> Iterator[Finding]:
    lacking = _failure("extras", f"{provider.kind} cannot run", provider.check)
    if lacking := lacking or _failure("key", f"{provider.title} is not set up", provider.check_settings):
        yield from lacking
    elif provider.has_key:
        yield from _keys(provider, {provider.key_env})
    else:
        yield Finding(check="key", detail=f"{provider.credentials_source()} were found; they were not tried")


def _keys(provider: Provider, variables: set[str]) -> Iterator[Finding]:
    if not provider.paid:
        yield Finding(check="key", detail="the simulated provider needs none")
        return
    for name in sorted(variables):
        key = os.environ.get(name, "").strip()
        if not key and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
            # It may be the key itself, pasted in the wrong place.
            detail, fix = "key_env names no variable that is set", "Give it the variable's name, not the key."
        elif not key:
            detail, fix = f"{name} is not set", "Export your key in it, or use provider=simulated."
        elif not (key.isascii() and key.isprintable()):
            detail, fix = f"{name} holds characters that no key has", "Copy the key again."
        else:
            detail, fix = f"{name} is set; it was not tried", ""
        yield Finding(check="key", status="missing" if fix else "ok", detail=detail, fix=fix)


def _prices(catalog: Catalog, providers: set[str]) -> Iterator[Finding]:
    for name in sorted(providers - {"simulated"}):
        days = (datetime.now(UTC).date() - catalog.checked[name]).days
        detail = f"{name}: checked on {catalog.checked[name]}"
        if days <= STALE_DAYS:
            yield Finding(check="prices", detail=detail)
        else:
            fix = "Compare its file in conf/prices/ with the provider's price page, and update `checked`."
            yield Finding(check="prices", status="note", detail=f"{detail}, {days} days ago", fix=fix)
