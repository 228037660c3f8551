"""The viewer's server: the page and one run's data, on loopback and behind a token."""

import asyncio
import json
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from tarebench.core.errors import InputError
from tarebench.core.installed import shipped
from tarebench.core.models import Json
from tarebench.core.text import plain
from tarebench.network.server import Server
from tarebench.store import Run
from tarebench.viewer.page_data import index_data, trial_data
from tarebench.viewer.reader import RunReader

_ASSETS = Path(__file__).with_name("assets")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HOSTS = {"127.0.0.1", "localhost"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class ViewerServer(Server):
    """Serves one run. The token is part of every path, since a cookie would also go to other local ports."""

    shutdown_s = 0.1

    def __init__(self, reader: RunReader, *, port: int = 0) -> None:
        super().__init__(port=port)
        self._reader = reader
        self._control = Run(reader.path).manifest.experiment.analysis.control
        self._token = secrets.token_urlsafe(24)
        files = {path.name: path for path in _ASSETS.iterdir() if path.suffix in _TYPES}
        files |= {"": _ASSETS / "index.html", "site.css": shipped("site/style.css")}
        self._files = {name: (path.read_bytes(), _TYPES[path.suffix]) for name, path in files.items()}
        self.app.middlewares.append(self._guard)
        self.app.on_response_prepare.append(_add_headers)
        self.app.router.add_get("/{token}/data/index", self._index)
        self.app.router.add_get("/{token}/data/totals", self._totals)
        self.app.router.add_get("/{token}/data/trial", self._trial)
        self.app.router.add_get("/{token}/{name:[^/]*}", self._file)

    @property
    def address(self) -> str:
        """What to open in a browser."""
        return f"{self.url}/{self._token}/"

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        # Any port is accepted, because a tunnel may give the browser another one.
        local = request.headers.get("Host", "").partition(":")[0] in _HOSTS
        given = request.match_info.get("token", "").encode(errors="replace")
        if not (local and secrets.compare_digest(given, self._token.encode())):
            raise web.HTTPForbidden(text="Open the whole address that `tarebench view` printed.")
        return await handler(request)

    async def _file(self, request: web.Request) -> web.Response:
        if request.match_info["name"] not in self._files:
            raise web.HTTPNotFound
        body, kind = self._files[request.match_info["name"]]
        return web.Response(body=body, content_type=kind, charset="utf-8")

    async def _index(self, request: web.Request) -> web.Response:
        return await _answer(lambda: index_data(self._reader.index(), self._control))

    async def _totals(self, request: web.Request) -> web.Response:
        return await _answer(lambda: self._reader.totals().model_dump())

    async def _trial(self, request: web.Request) -> web.Response:
        query = request.query
        try:
            task, arm, repeat = query["task"], query["arm"], int(query["repeat"])
            attempt = int(query["attempt"]) if "attempt" in query else None
        except (KeyError, ValueError):
            raise web.HTTPBadRequest(text="The address names no trial.") from None
        return await _answer(lambda: trial_data(self._reader.trial(task, arm, repeat, attempt)))


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)


async def _answer(read: Callable[[], Json]) -> web.Response:
    """What `read` gives, as JSON. It runs on a daemon thread, so that Python's exit does not wait for it."""
    result: Future[str] = Future()
    result.set_running_or_notify_cancel()

    def work() -> None:
        try:
            result.set_result(json.dumps(read(), allow_nan=False))
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    try:
        return web.json_response(text=await asyncio.wrap_future(result))
    except (InputError, OSError) as error:
        raise web.HTTPUnprocessableEntity(text=plain(str(error))) from None
