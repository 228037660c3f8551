"""One arm's parts for one attempt, and the containers, files and sockets that they need."""

import shlex
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from tarebench.agent import AGENTS, Assignment
from tarebench.agent.command import KIT, Command
from tarebench.core.experiment import Arm
from tarebench.core.kit import Kit
from tarebench.core.task import Task
from tarebench.interventions import INTERVENTIONS
from tarebench.interventions.programs import Proxy, SandboxFiles, SandboxTool
from tarebench.network.server import short_path
from tarebench.proxies import container
from tarebench.sandbox import Sandbox, Sandboxes
from tarebench.sandbox.base import Mount
from tarebench.sandbox.bridge import RELAY


class TrialEnvironment:
    """An arm's agent and interventions, built for one attempt.

    Mounts and folders are named by number, so that nothing in a container shows the arm's name.
    """

    def __init__(self, arm: Arm, sandboxes: Sandboxes) -> None:
        self.arm = arm
        self.agent = AGENTS.build(arm.agent)
        self.interventions = [INTERVENTIONS.build(spec) for spec in arm.interventions]
        self.proxies = [item for item in self.interventions if isinstance(item, Proxy)]
        self.tools = [item for item in self.interventions if isinstance(item, SandboxFiles)]
        self.sockets: Path | None = None
        self._sandboxes = sandboxes
        self._mounts: list[Mount] = []
        self._path: list[str] = []
        if isinstance(self.agent, Command):
            self._mounts += [RELAY, *([Mount(KIT, self.agent.kit())] if self.agent.sources else [])]
        for number, tool in enumerate(self.tools):
            if tool.sources:
                self._mounts.append(Mount(f"/.tarebench/tools/{number}", tool.kit()))
                tool.placed(sandboxes.place(self._mounts[-1]))
                self._path += [tool.place] if isinstance(tool, SandboxTool) else []

    @property
    def needs_containers(self) -> bool:
        return isinstance(self.agent, Command) or bool(self.proxies)

    def images(self, task: Task) -> list[str]:
        """The ids of the images that the arm's own programs come from, built or pulled if need be."""
        mounted = [mount.source for mount in self._mounts if mount != RELAY]
        found = [self._sandboxes.mounted_image(kit, task) for kit in mounted if isinstance(kit, Kit)]
        kits = (kit for proxy in self.proxies for kit in container.kits(proxy) if kit)
        return found + [self._sandboxes.kit_image(kit) for kit in kits]

    @contextmanager
    def open(self, task: Task) -> Iterator[Sandbox]:
        with ExitStack() as stack:
            if isinstance(self.agent, Command):
                self.sockets = Path(stack.enter_context(_private()))
            if self._path:
                line = f'export PATH="$PATH":{shlex.quote(":".join(self._path))}'
                task = task.model_copy(update={"prelude": f"{task.prelude}\n{line}"})
            yield stack.enter_context(self._sandboxes.open(task, self._mounts))

    @contextmanager
    def through_proxies(self, job: Assignment) -> Iterator[Assignment]:
        """`job` with a socket that leads through the arm's proxies, the first listed nearest the agent."""
        with ExitStack() as stack:
            for position, proxy in reversed(list(enumerate(self.proxies))):
                folder = stack.enter_context(short_path(Path(stack.enter_context(_private()))))
                behind = replace(job, trace=None) if position else job
                socket = stack.enter_context(container.serving(proxy, self._sandboxes, folder, behind))
                job = replace(job, socket=socket)
            yield job


def _private() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="tarebench-", ignore_cleanup_errors=True)
