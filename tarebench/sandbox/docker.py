"""Containers with no network, no capabilities, and limits on memory and processes."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import cached_property, partial
from typing import Any, ClassVar

import docker
from docker.errors import DockerException
from pydantic import Field, PrivateAttr
from requests import RequestException

from tarebench.core.endings import Ending
from tarebench.core.errors import Fault, InputError
from tarebench.core.installed import shipped
from tarebench.core.kit import Kit, locate
from tarebench.core.task import Task
from tarebench.sandbox import environment_image, installing
from tarebench.sandbox.base import Mount, Sandbox, Sandboxes
from tarebench.sandbox.connection import Engine, find_engine
from tarebench.sandbox.images import Images
from tarebench.sandbox.shell import Shell
from tarebench.sandbox.streams import Stream, socket_of

LABEL = "tarebench.run"
_NAME_LOOPBACK = "echo 127.0.0.1 localhost sandbox >/etc/hosts; exec bash"
Started = tuple[str, Any]
"""A container's id, and the socket attached to its shell."""


@contextmanager
def engine_faults() -> Iterator[None]:
    try:
        yield
    except (DockerException, RequestException) as error:
        raise Fault(Ending.ENGINE_FAULT, f"the Docker engine failed: {error}") from None


class DockerSandboxes(Sandboxes):
    """Sandboxes that are Docker containers."""

    isolates: ClassVar[bool] = True
    memory: str = Field(default="4g", pattern=r"^\d+[kmgKMG]$")
    pids: int = Field(default=512, ge=32)
    cpus: float | None = Field(default=None, gt=0)
    base_image: str = "debian:bookworm-slim"
    """What the default sandbox image is built from."""
    build_network: str | None = None
    platform: str = "linux/amd64"
    """Which variant of a task's image is pulled."""
    keep_images: int | None = Field(default=None, ge=1, exclude=True)
    """How many of the images that the run pulls stay on disk. It is no part of a run's identity."""
    _spares: deque[Future[Started]] = PrivateAttr(default_factory=deque)
    _starter: ThreadPoolExecutor = PrivateAttr(default_factory=ThreadPoolExecutor)
    _kits: dict[tuple[Kit, str | None], str] = PrivateAttr(default_factory=dict)

    @cached_property
    def engine(self) -> Engine:
        return find_engine()

    @cached_property
    def client(self) -> docker.DockerClient:
        return self.engine.client(timeout=600)

    @cached_property
    def images(self) -> Images:
        return Images(self.client, self.platform, self.build_network, self.keep_images)

    @cached_property
    def default_image(self) -> str:
        return self.images.build(shipped("agents", "builtin"), BASE=self.base_image)

    def confinement(self) -> dict[str, Any]:
        """The arguments of `containers.create` that every container of ours gets."""
        return {
            "labels": {LABEL: self._owner},
            "network_mode": "none",
            "cap_drop": ["ALL"],
            "security_opt": ["no-new-privileges"],
            "mem_limit": self.memory,
            "memswap_limit": self.memory,
            "pids_limit": self.pids,
            "nano_cpus": int((self.cpus or 0) * 1e9),
        }

    def image_id(self, task: Task) -> str:
        with engine_faults():
            if task.environment:
                name = environment_image.build(self.client, self.images, task.environment, self.build_network)
                return self.images.id(name)
            built = self.images.build(task.build) if task.build and not task.image else None
            return self.images.id(task.image or built or self.default_image)

    def present_image(self, task: Task) -> str | None:
        with engine_faults():
            present = self.images.has(task.image) if task.image else not task.build
        return self.image_id(task) if present else None

    def kit_image(self, kit: Kit) -> str:
        return self._kit_image(kit, None)

    def mounted_image(self, kit: Kit, task: Task) -> str:
        with engine_faults():
            if task.image and not self.images.has(task.image):
                return self._kit_image(kit, self.platform)
            return self._kit_image(kit, self.images.platform_of(self.image_id(task)))

    def _kit_image(self, kit: Kit, platform: str | None) -> str:
        if (kit, platform) not in self._kits:
            with engine_faults():
                if kit.build:
                    arguments = {"BASE": self.base_image} | ({"VERSION": kit.version} if kit.version else {})
                    name = self.images.build_for(platform, locate(kit.build), arguments)
                else:
                    name = kit.image or self.images.pack(locate(kit.files or ""))
                self._kits[kit, platform] = self.images.id(name, lasting=True, platform=platform)
        return self._kits[kit, platform]

    def mount(self, mount: Mount, image: str) -> docker.types.Mount:
        """`mount` as the engine takes it, for a container of `image`."""
        if isinstance(mount.source, Kit):
            volume = self.images.volume(self._kit_image(mount.source, self.images.platform_of(image)))
            return docker.types.Mount(mount.target, volume, read_only=True, no_copy=True)
        return docker.types.Mount(mount.target, str(mount.source), "bind", read_only=not mount.writable)

    def check(self) -> None:
        try:
            self.client.ping()
        except (DockerException, RequestException):
            raise InputError(
                f"No Docker engine answers at {self.engine}. Start it, or choose another with DOCKER_HOST or "
                "`docker context use`. For tasks that need no image, sandbox=local runs the agent's commands "
                "on this machine, with no isolation."
            ) from None

    def start(self, owner: str, tasks: list[Task]) -> None:
        super().start(owner, tasks)
        self._sweep()
        for task in tasks:
            if not task.image and not task.build:
                self.image_id(task)

    @contextmanager
    def launch(self, task: Task, mounts: Sequence[Mount] = ()) -> Iterator[Sandbox]:
        image, ours = self.image_id(task), not (task.image or task.build or task.environment)
        with engine_faults():
            container, stream = (
                self._spare(image) if ours and not mounts else self._start(image, mounts, ours)
            )
        try:
            with (
                closing(stream._response),
                closing(
                    Shell(socket_of(stream), framed=True, pids=self.confinement()["pids_limit"])
                ) as shell,
            ):
                recipe = task.environment.recipe if task.environment else None
                lines = installing.prelude(recipe, installing.ROOT, task.workdir) if recipe else ""
                attach = partial(self.attach, container)
                yield Sandbox(shell, task.workdir, lines + task.prelude, image, container, attach)
        except BaseException:
            self._remove(container)
            raise

    def attach(self, container: str, program: str) -> Stream:
        """Start `program` in a running container. Its input ends when the stream is closed."""
        api = self.client.api
        with engine_faults():
            process = api.exec_create(container, [program], stdin=True, workdir="/")["Id"]
            attached: Any = api.exec_start(process, socket=True)

        def status() -> int | None:
            with engine_faults():
                code: int | None = api.exec_inspect(process)["ExitCode"]
            return code

        return Stream(socket_of(attached), status, attached._response.close)

    def _spare(self, image: str) -> Started:
        """An unused container of the default image. The next is started meanwhile, so no trial waits."""
        try:
            ready = self._spares.popleft()
        except IndexError:
            started = self._start(image, (), ours=True)
        else:
            started = ready.result()
        self._spares.append(self._starter.submit(self._start, image, (), ours=True))
        return started

    def _start(self, image: str, mounts: Sequence[Mount], ours: bool) -> Started:
        # The shell is the first process, which nothing inside can kill. Its input closes when the
        # driver dies, and the engine then removes the container.
        container = self.client.containers.create(
            image,
            entrypoint=["bash", "-c", _NAME_LOOPBACK] if ours else ["bash"],
            hostname="sandbox",
            mounts=[self.mount(mount, image) for mount in mounts],
            stdin_open=True,
            auto_remove=True,
            log_config=docker.types.LogConfig(type="none"),
            # Setting up even the empty network takes a third of a start. All that it adds to the
            # loopback is /etc/hosts, which in our own image the shell can write.
            network_disabled=ours,
            **self.confinement(),
        )
        try:
            stream = container.attach_socket(params={"stdin": 1, "stdout": 1, "stream": 1})
            container.start()
        except BaseException:
            self._remove(str(container.id))
            raise
        return str(container.id), stream

    def _remove(self, container: str) -> None:
        with suppress(DockerException, RequestException):
            self.client.api.remove_container(container, force=True, v=True)

    def close(self) -> None:
        super().close()
        while self._spares:
            with suppress(IndexError, DockerException, RequestException):
                self._spares.popleft().result()[1]._response.close()
        self._sweep()
        with suppress(DockerException, RequestException):
            self.images.remove_unused(everything=True)

    def _sweep(self) -> None:
        """Remove this run's containers, whichever process started them."""
        with suppress(DockerException, RequestException):
            for container in self.client.api.containers(
                all=True, filters={"label": f"{LABEL}={self._owner}"}
            ):
                self._remove(container["Id"])
                with suppress(DockerException):
                    self.client.api.wait(container["Id"], timeout=30, condition="removed")
