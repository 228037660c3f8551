"""The treated arm of a holdout on live work, and the start of the gateway and proxy that serve it."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from tarebench.core.errors import InputError, suggest
from tarebench.core.installed import shipped
from tarebench.core.kinds import Spec
from tarebench.core.models import Json, digest
from tarebench.holdout.gateway import LiveGateway, Plan, SessionRecorder
from tarebench.interventions import INTERVENTIONS, RequestIntervention
from tarebench.interventions.programs import Instructions, Proxy
from tarebench.proxies import host


def read_choice(group: str, name: str, folders: tuple[Path, ...]) -> Json:
    """One file of a conf group. Composing a whole experiment would only slow the start."""
    paths = [path for conf in (shipped("conf"), *folders) for path in conf.glob(f"{group}/*.yaml")]
    found = [path for path in paths if path.stem == name]
    if not found:
        raise InputError(f"Unknown {group} {name!r}. {suggest(name, {path.stem for path in paths})}")
    if len(found) > 1:
        raise InputError(f"{found[-1]} has the name of a file that tarebench ships. Rename yours.")
    try:
        data = yaml.safe_load(found[0].read_bytes())
        if "${" in str(data):
            from omegaconf import OmegaConf

            data = OmegaConf.to_container(OmegaConf.create(data), resolve=True)
    except Exception as error:  # OmegaConf's errors have no base that can be named without importing it.
        raise InputError(f"Cannot read {found[0]}: {error}") from None
    if not isinstance(data, dict):
        raise InputError(f"{found[0]} must hold keys and their values.")
    return {str(key): value for key, value in data.items()}


@dataclass(frozen=True)
class LiveArm:
    """An arm as live work can run it: interventions on requests, and at most one proxy."""

    label: str
    """Its name, and a hash of its settings, so that an edited arm is another treatment."""
    interventions: tuple[Spec, ...]
    proxy: Proxy | None

    @classmethod
    def load(cls, name: str, folders: tuple[Path, ...], via: str | None) -> "LiveArm":
        written, where = read_choice("arm", name, folders), f"The arm {name}"
        specs = written.pop("interventions", None) or []
        if written:
            raise InputError(f"{where} sets {min(written)}. On live work an arm has only interventions.")
        if not isinstance(specs, list) or not all(isinstance(spec, dict) for spec in specs):
            raise InputError(f"{where}: write interventions as a list, as in [{{kind: truncate}}].")
        parts = [INTERVENTIONS.build(spec, where) for spec in specs]
        for part in parts:
            if isinstance(part, Instructions) or not isinstance(part, RequestIntervention | Proxy):
                raise InputError(
                    f"{where} has a {part.kind!r}, which acts inside the agent. On live work an arm can "
                    "rewrite requests, or be a proxy."
                )
            part.check()
        proxies = [part for part in parts if isinstance(part, Proxy)]
        if len(proxies) + bool(via) > 1:
            raise InputError("On live work there can be one proxy: in the arm, or at --via.")
        settings = digest([[part.model_dump(mode="json") for part in parts], via])[:6]
        return cls(
            f"{name}{'+proxy' * bool(via)}{f'@{settings}' * bool(parts or via)}",
            tuple(spec for spec, part in zip(specs, parts, strict=True) if not isinstance(part, Proxy)),
            next(iter(proxies), None),
        )


@contextmanager
def serving(
    plan: Plan, proxy: Proxy | None, recorder: SessionRecorder, port: int = 0
) -> Iterator[LiveGateway]:
    # The proxy outlasts the gateway, which waits for the calls that are passing through it.
    with ExitStack() as later:
        if proxy:
            with socket.create_server(("127.0.0.1", 0)) as free:
                proxy_port = free.getsockname()[1]
            plan = replace(plan, via=f"http://127.0.0.1:{proxy_port}")
        with LiveGateway(plan, recorder, port) as gateway:
            if proxy:
                later.enter_context(host.running(proxy, proxy_port, gateway.meter_url))
            yield gateway
