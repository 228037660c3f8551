"""An HTTP server on a thread of its own, so that blocking code can run beside it."""

import asyncio
import os
import tempfile
import threading
from collections.abc import Coroutine, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

from aiohttp import web

from tarebench.core.errors import InputError
from tarebench.wire import MAX_REQUEST_BYTES

T = TypeVar("T")

# A socket's path holds 103 bytes on macOS, and this leaves room for our names.
_LONGEST_FOLDER_BYTES = 80


@contextmanager
def short_path(folder: Path) -> Iterator[Path]:
    """A name for `folder` that is short enough for sockets in it: its own, or a link in /tmp."""
    if len(os.fsencode(folder)) <= _LONGEST_FOLDER_BYTES:
        yield folder
        return
    try:
        private = tempfile.TemporaryDirectory(prefix="tarebench-", dir="/tmp")
    except OSError as error:
        raise InputError(
            f"{folder} is too long a path for a socket, and /tmp cannot hold a link to it "
            f"({error.strerror}). Set TMPDIR to a folder whose path has at most 50 characters."
        ) from None
    with private:
        link = Path(private.name, "link")
        link.symlink_to(folder.absolute())
        yield link


class Server:
    """Serves `app` on loopback, and on a Unix socket if one is named, for the length of a `with`."""

    url: str
    shutdown_s: float = 10
    """How long an answer that is under way may delay the end."""

    def __init__(self, *, port: int = 0, socket: Path | None = None) -> None:
        self.app = web.Application(client_max_size=MAX_REQUEST_BYTES)
        self.socket = socket
        self._port = port

    def __enter__(self) -> Self:
        self._links = ExitStack()
        if self.socket:
            self.socket = self._links.enter_context(short_path(self.socket.parent)) / self.socket.name
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._runner = web.AppRunner(self.app, access_log=None, shutdown_timeout=self.shutdown_s)
        try:
            self.wait_for(self._listen())
        except OSError as error:
            self.__exit__()
            remedy = "Set TMPDIR to a local folder that you can write to."
            if not hasattr(self, "url"):
                remedy = "Choose another port." if self._port else "Allow listening on 127.0.0.1."
            raise InputError(f"Cannot listen: {error}. {remedy}") from None
        return self

    def __exit__(self, *_: object) -> None:
        self.wait_for(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self._links.close()

    def wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _listen(self) -> None:
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self._port).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        if self.socket:
            await web.UnixSite(self._runner, self.socket).start()
