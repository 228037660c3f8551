"""Finding, pulling and building images. A name means one image for a whole run."""

import hashlib
import io
import logging
import re
import tarfile
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path

from docker import DockerClient
from docker.errors import APIError, BuildError, ImageNotFound, NotFound
from docker.utils import parse_repository_tag

from tarebench.core.endings import Ending
from tarebench.core.errors import Fault, InputError
from tarebench.core.kit import contents, fingerprint
from tarebench.sandbox.registry import is_limit, pull

log = logging.getLogger(__name__)
_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


def platform_in(described: Mapping[str, str]) -> str:
    """The platform in the engine's description of itself or of an image."""
    architecture = described["Architecture"]
    return f"{described.get('OSType') or described['Os']}/{_ARCHITECTURES.get(architecture, architecture)}"


def _entry(name: str, size: int, mode: int = 0) -> tarfile.TarInfo:
    entry = tarfile.TarInfo(name)
    entry.size, entry.mode = size, 0o755 if mode & 0o100 else 0o644
    return entry


class Images:
    """The images that one run uses."""

    def __init__(
        self, client: DockerClient, platform: str, build_network: str | None, keep: int | None = None
    ) -> None:
        self._client = client
        self._platform = platform
        self._build_network = build_network
        self._keep = keep
        self._pulled: dict[str, float] = {}
        """When each image that we pulled was last asked for."""
        self._ids: dict[str, str] = {}
        self._platforms: dict[str, str] = {}
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)

    @cached_property
    def native(self) -> str:
        """The platform that the engine runs without emulation."""
        return platform_in(self._client.info())

    def platform_of(self, image: str) -> str:
        if image not in self._platforms:
            self._platforms[image] = platform_in(self._client.images.get(image).attrs)
        return self._platforms[image]

    def id(self, name: str, *, lasting: bool = False, platform: str | None = None) -> str:
        """The id of the image `name`, pulled if the engine lacks it. A `lasting` one is never removed."""
        with self._locks[name]:
            if name not in self._ids:
                self._ids[name] = self._find(name) or self._pull(name, platform or self._platform)
            if lasting:
                self._pulled.pop(name, None)
            elif name in self._pulled:
                self._pulled[name] = time.monotonic()
            return self._ids[name]

    def lock(self, name: str) -> threading.Lock:
        """To be held while the image `name` is built."""
        return self._locks[name]

    def has(self, name: str) -> bool:
        return name in self._ids or self._find(name) is not None

    def remove_unused(self, *, everything: bool = False) -> None:
        """If only so many are to be kept, remove the pulled images that were used longest ago."""
        if self._keep is None:
            return
        oldest = sorted(self._pulled.copy().items(), key=lambda item: item[1])
        for name, _ in oldest[: None if everything else max(0, len(oldest) - self._keep + 1)]:
            if self._locks[name].acquire(blocking=False):
                # The engine refuses while a container uses the image. The next pull tries again.
                with ExitStack() as stack, suppress(APIError):
                    stack.callback(self._locks[name].release)
                    self._client.images.remove(name)
                    self._pulled.pop(name, None)
                    self._ids.pop(name, None)

    def build(self, folder: Path, **arguments: str) -> str:
        """The name of the image that `folder` describes, built unless the engine has it already."""
        return self.build_for(None, folder, arguments)

    def build_for(self, platform: str | None, folder: Path, arguments: dict[str, str]) -> str:
        """Like `build`, but for `platform`, if one is named, and not for that of the base that is at hand."""
        content = hashlib.sha256(repr(sorted(arguments.items())).encode())
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            if "__pycache__" not in path.parts:
                content.update(path.relative_to(folder).as_posix().encode())
                with path.open("rb") as file:
                    hashlib.file_digest(file, lambda: content)
        label = "_".join(re.findall("[a-z0-9]+", folder.name.lower())) or "image"
        name = f"tarebench/{label}:{content.hexdigest()[:16]}"
        if foreign := platform and not platform.startswith(self.native):
            name += f"-{platform.replace('/', '-')}"
        with self._locks[name]:
            if not self.has(name):
                log.info("Building the image %s. This happens once.", name)
                if platform and "BASE" in arguments:
                    arguments = arguments | {"BASE": self._variant(arguments["BASE"], platform)}
                try:
                    self._client.images.build(
                        path=str(folder),
                        tag=name,
                        buildargs=arguments,
                        network_mode=self._build_network,
                        platform=platform,
                        rm=True,
                        forcerm=True,
                    )
                except (BuildError, APIError) as error:
                    if is_limit(str(error)):
                        raise InputError(
                            f"The image in {folder} did not build: {error}\nIf the registry of its base "
                            "limits pulls, run `docker login`, or wait."
                        ) from None
                    raise InputError(
                        f"The image in {folder} did not build: {error}\nIf the engine cannot pull its base "
                        "or reach packages, set sandbox.base_image=IMAGE or sandbox.build_network=host."
                        + (f" It is for a {platform} task, which the engine must emulate." if foreign else "")
                    ) from None
        return name

    def _variant(self, base: str, platform: str) -> str:
        """A name for `base` on `platform`. The builder would take whichever variant is at hand."""
        with self._locks[base]:
            before = self._find(base)
            if platform.startswith(self.platform_of(before) if before else self.native):
                return base
            tag = f"{hashlib.sha256(base.encode()).hexdigest()[:16]}-{platform.replace('/', '-')}"
            if not self._find(name := f"tarebench/base:{tag}"):
                log.info("Pulling %s for %s", base, platform)
                pull(self._client, base, platform)
                self._client.api.tag(base, "tarebench/base", tag)
                # The pull moved the base's own tag, and later builds would all be emulated.
                if before and "@" not in base:
                    self._client.api.tag(before, *parse_repository_tag(base), force=True)
                elif not before:
                    self._client.api.remove_image(base)
            return name

    def pack(self, path: Path) -> str:
        """The name of an image that holds nothing but a copy of `path`, in /kit."""
        name = f"tarebench/files:{fingerprint(path)}"
        with self._locks[name], tempfile.TemporaryFile() as context:
            if not self._find(name):
                with tarfile.open(fileobj=context, mode="w") as tar:
                    recipe = b"FROM scratch\nCOPY kit /kit\n"
                    tar.addfile(_entry("Dockerfile", len(recipe)), io.BytesIO(recipe))
                    for inside, file in contents(path).items():
                        with file.open("rb") as stream:
                            found = file.stat()
                            tar.addfile(_entry(f"kit/{inside}", found.st_size, found.st_mode), stream)
                context.seek(0)
                try:
                    self._client.images.build(fileobj=context, custom_context=True, tag=name, rm=True)
                except BuildError as error:
                    raise InputError(f"{path} could not be copied into an image: {error}") from None
        return name

    def volume(self, image: str) -> str:
        """A volume with the image's /kit, which any container can mount.

        The engine fills it while it creates a container that is never started. That container is seen
        only once the volume is whole, so a crash or a second process never finds half of one.
        """
        name = f"tarebench-kit-{image.removeprefix('sha256:')[:24]}"
        with self._locks[name]:
            for _ in range(600):
                with suppress(NotFound):
                    mounts = self._client.api.inspect_container(name)["Mounts"]
                    return str(next(mount["Name"] for mount in mounts if mount["Destination"] == "/kit"))
                try:
                    self._client.api.create_container(image, entrypoint=["none"], name=name, volumes=["/kit"])
                except APIError as error:
                    if error.status_code != 409:
                        raise
                    time.sleep(0.5)
        raise Fault(Ending.ENGINE_FAULT, f"the container {name} was never created")

    def _find(self, name: str) -> str | None:
        try:
            return self._client.images.get(name).id
        except ImageNotFound:
            return None

    def _pull(self, name: str, platform: str) -> str:
        self.remove_unused()
        log.info("Pulling %s", name)
        pull(self._client, name, platform)
        self._pulled[name] = time.monotonic()
        return str(self._client.images.get(name).id)
