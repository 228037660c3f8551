"""The Docker client that the official code is given, one for each grading.

It offers only what `run_instance` uses. Every container of the official code's passes through it, which
is how that code is confined and guarded without being changed.
"""

import io
import tarfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from types import SimpleNamespace
from typing import Any

import docker
from docker.errors import DockerException, NotFound
from docker.models.containers import ExecResult
from guard import Guard

MAX_OUTPUT_BYTES = 32 << 20
WORKDIR = "/testbed"


class Output:
    """The start and the end of a stream. Test runners put their summary at the end."""

    def __init__(self, cap: int = MAX_OUTPUT_BYTES) -> None:
        self._half = cap // 2
        self._head, self._tail = bytearray(), bytearray()
        self.cut = False

    def drain(self, chunks: Iterable[bytes]) -> bytes:
        for chunk in chunks:
            (self._head if len(self._head) < self._half else self._tail).extend(chunk)
            if len(self._tail) > self._half:
                del self._tail[: -self._half]
                self.cut = True
        # The official code decodes some output as strict UTF-8.
        return self.text().encode()

    def text(self) -> str:
        gap = b"\n[output left out]\n" if self.cut else b""
        return (self._head + gap + self._tail).decode(errors="replace")


class Container:
    """A test container. It lives only as long as this process holds its input open."""

    def __init__(
        self, engine: docker.DockerClient, options: dict[str, Any], patch: bytes, guard: Guard
    ) -> None:
        self._engine = engine
        self._options = options
        self._patch = patch
        self._guard = guard
        self._lock = threading.Lock()
        self._removed = False
        self._input: Any = None
        self.id = self.name = ""
        self.tests = Output()
        self.unrestorable = False
        self.client = SimpleNamespace(
            # The caller has pulled the image, for the right platform, and names it by id.
            images=SimpleNamespace(get=lambda image: None),
            containers=SimpleNamespace(get=self._get, create=self._create),
            api=SimpleNamespace(
                exec_create=engine.api.exec_create,
                exec_inspect=engine.api.exec_inspect,
                exec_start=self._run_tests,
            ),
        )

    def _get(self, name: str) -> None:
        """Ours have no names, so the official code finds nobody else's to remove."""
        raise NotFound(name)

    def _create(self, image: str, user: str, **_unwanted: Any) -> "Container":
        with self._lock:
            if self._removed:
                raise DockerException("the grader is closing")
            container = self._engine.containers.create(
                image,
                user=user,
                entrypoint=["bash"],
                hostname="localhost",
                stdin_open=True,
                auto_remove=True,
                log_config=docker.types.LogConfig(type="none"),
                **self._options,
            )
            self.id = self.name = str(container.id)
            self._input = container.attach_socket(params={"stdin": 1, "stdout": 1, "stream": 1})
            container.start()
        return self

    def start(self) -> None:
        if self._patch:
            saved = self.exec_run(self._guard.command("save"), workdir=WORKDIR)
            if saved.exit_code:
                raise DockerException(f"the tests could not be set aside: {saved.output[-300:]!r}")

    def exec_run(self, command: str | list[str], *, detach: bool = False, **options: Any) -> Any:
        if detach:
            # This is the kill after a timeout, aimed at a pid of the host's. Removal ends the tests.
            return None
        api = self._engine.api
        run = api.exec_create(self.id, command, **options)["Id"]
        output = Output().drain(api.exec_start(run, stream=True))
        return ExecResult(api.exec_inspect(run)["ExitCode"], output)

    def put_archive(self, folder: str, data: bytes) -> None:
        with tarfile.open(fileobj=io.BytesIO(data)) as tar:
            (member,) = tar.getmembers()
        path = str(PurePosixPath(folder, member.name))
        content = data[member.offset_data : member.offset_data + member.size]
        if path == "/tmp/patch.diff":
            # The official code takes the patch as text, which not every patch is.
            content = self._patch
        elif path == "/eval.sh" and self._patch:
            self._restore()
        # Made anew to be root's, because root without capabilities cannot read other users' files.
        entry, archive = tarfile.TarInfo(member.name), io.BytesIO()
        entry.size = len(content)
        with tarfile.open(fileobj=archive, mode="w") as tar:
            tar.addfile(entry, io.BytesIO(content))
        self._engine.api.put_archive(self.id, folder, archive.getvalue())

    def _restore(self) -> None:
        restored = self.exec_run(self._guard.command("restore"), workdir=WORKDIR)
        self._guard.note(restored.output)
        if restored.exit_code:
            # Such as when the patch put a file in the place of a folder that holds tests.
            self.unrestorable = bool(self._guard.undone) and b"No space left" not in restored.output
            raise DockerException(f"the tests could not be put back: {restored.output[-300:]!r}")

    def _run_tests(self, run: str, stream: bool) -> Iterator[bytes]:
        # One piece, since the official code takes quadratic time to join many.
        yield self.tests.drain(self._engine.api.exec_start(run, stream=True))

    def alive(self) -> bool:
        """Whether the container saw the grading through. A patch cannot end its first process."""
        try:
            return bool(self.id and self._engine.api.inspect_container(self.id)["State"]["Running"])
        except NotFound:
            return False

    def remove(self) -> None:
        with self._lock:
            self._removed = True
            if self.id:
                with suppress(DockerException, OSError):
                    self._engine.api.remove_container(self.id, force=True, v=True)
            if self._input:
                self._input._response.close()
