"""What this machine has and lacks for a run, found by looking: nothing is pulled, built, sent or spent."""

import os
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

from tarebench.core.config import Config
from tarebench.core.errors import InputError
from tarebench.core.installed import require
from tarebench.core.kinds import Kind
from tarebench.core.prices import Catalog
from tarebench.doctor.engine import sandbox_findings
from tarebench.doctor.findings import Finding, failure_of, free_space
from tarebench.providers.base import Provider
from tarebench.providers.cloud import Cloud
from tarebench.runner.engine import ENGINES
from tarebench.setup.base import PROVIDERS, Setup
from tarebench.setup.benchmark import BenchmarkSetup
from tarebench.studies import STUDIES
from tarebench.studies.paid import PaidStudy

STALE_DAYS = 90
_REQUIREMENT = re.compile(r"([\w.-]+).*; *extra == ['\"](?!dev['\"])([\w-]+)")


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
    yield from sandbox_findings(config, [], trusted=False)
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
        yield from sandbox_findings(config, tasks, trusted=trusted, own_images=own_images, unread=unread)
    yield _output(config.folder)
    yield from _installed([*setup.parts(), ENGINES.build(config.engine, "engine")])
    yield from _models(setup.provider, setup.catalog, sorted(setup.models()))


def _installed(parts: Iterable[Kind]) -> Iterator[Finding]:
    steps = [(part.kind, step) for part in parts for step in (part.check, part.versions)]
    lacking = [one for kind, step in steps for one in failure_of("extras", f"{kind} cannot run", step)]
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


def _output(folder: Path) -> Finding:
    nearest = next(
        path for path in (folder.absolute(), *folder.absolute().parents) if os.access(path, os.F_OK)
    )
    fix = "Choose another folder with out=DIR."
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        return Finding(check="disk", status="missing", detail=f"{nearest} is not a writable folder", fix=fix)
    return free_space(nearest, "runs", 1, f"Free some space. {fix}")


def _extras() -> Iterator[Finding]:
    for match in filter(None, map(_REQUIREMENT.match, metadata.requires("tarebench") or ())):
        try:
            yield Finding(check="extras", detail=f"{match[2]}: {match[1]} {require(match[1], match[2])}")
        except InputError as error:
            yield Finding(check="extras", status="note", detail=f"{match[2]} is absent", fix=str(error))


def _cloud(provider: Cloud) -> Iterator[Finding]:
    lacking = failure_of("extras", f"{provider.kind} cannot run", provider.check)
    if lacking := lacking or failure_of("key", f"{provider.title} is not set up", provider.check_settings):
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
