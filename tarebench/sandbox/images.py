"""Finding, pulling and building images. A name means one image for a whole run."""

import hashlib
import logging
import threading
from collections import defaultdict
from pathlib import Path

from docker import DockerClient
from docker.errors import APIError, BuildError, ImageNotFound

from tarebench.core.endings import Ending
from tarebench.core.errors import Fault, InputError

log = logging.getLogger(__name__)


class Images:
    def __init__(self, client: DockerClient, platform: str, build_network: str | None) -> None:
        self._client = client
        self._platform = platform
        self._build_network = build_network
        self._ids: dict[str, str] = {}
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def id(self, name: str) -> str:
        """The id of the image `name`, which is pulled if the engine lacks it."""
        with self._locks[name]:
            if name not in self._ids:
                self._ids[name] = self._find(name) or self._pull(name)
            return self._ids[name]

    def build(self, folder: Path, **arguments: str) -> str:
        """The name of the image that `folder` describes, built unless the engine has it already."""
        content = hashlib.sha256(repr(sorted(arguments.items())).encode())
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            if "__pycache__" not in path.parts:
                content.update(path.relative_to(folder).as_posix().encode() + path.read_bytes())
        name = f"tarebench/{folder.name.lower()}:{content.hexdigest()[:16]}"
        with self._locks[name]:
            if name not in self._ids and not self._find(name):
                log.info("Building the image %s. This happens once.", name)
                try:
                    self._client.images.build(
                        path=str(folder),
                        tag=name,
                        buildargs=arguments,
                        network_mode=self._build_network,
                        rm=True,
                        forcerm=True,
                    )
                except (BuildError, APIError) as error:
                    raise InputError(
                        f"The image in {folder} did not build: {error}\nIf the engine cannot pull its base "
                        "or reach packages, set sandbox.base_image=IMAGE or sandbox.build_network=host."
                    ) from None
        return name

    def _find(self, name: str) -> str | None:
        try:
            return self._client.images.get(name).id
        except ImageNotFound:
            return None

    def _pull(self, name: str) -> str:
        log.info("Pulling %s", name)
        try:
            return str(self._client.images.pull(name, platform=self._platform).id)
        except APIError as error:
            raise Fault(
                Ending.ENGINE_FAULT, f"the image {name} could not be pulled: {error.explanation}"
            ) from None
