"""An HTTP server on a thread of its own, so that blocking code can stand beside it."""

import asyncio
import threading
from collections.abc import Coroutine
from pathlib import Path
from typing import Any, Self, TypeVar

from aiohttp import web

from tarebench.core.errors import InputError
from tarebench.core.messages import MAX_REQUEST_BYTES

T = TypeVar("T")


class Server:
    """Serves `app` on loopback, and on a Unix socket if one is named, for the length of a `with`."""

    url: str

    def __init__(self, *, port: int = 0, socket: Path | None = None) -> None:
        self.app = web.Application(client_max_size=MAX_REQUEST_BYTES)
        self.socket = socket
        self._port = port

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._runner = web.AppRunner(self.app, access_log=None, shutdown_timeout=10)
        try:
            self.wait_for(self._listen())
        except OSError as error:
            self.__exit__()
            raise InputError(f"Cannot listen: {error}") from None
        return self

    def __exit__(self, *_: object) -> None:
        self.wait_for(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _listen(self) -> None:
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self._port).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        if self.socket:
            await web.UnixSite(self._runner, self.socket).start()
