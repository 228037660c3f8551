from dataclasses import dataclass, replace

from .message import Response, directives, header


@dataclass
class _Entry:
    vary: dict
    stored_at: float
    response: Response

    def matches(self, headers):
        return all(header(headers, name) == value for name, value in self.vary.items())

    def fresh(self, now):
        control = directives(self.response.headers)
        age = control.get("max-age", "")
        return "no-cache" not in control and age.isdecimal() and now - self.stored_at < int(age)


def _copy(response, newer=()):
    names = {name.lower() for name in newer}
    kept = {k: v for k, v in response.headers.items() if k.lower() not in names}
    return replace(response, headers=kept | dict(newer))


class CachingClient:
    """Wraps send(method, url, headers) -> Response. clock() gives seconds.

    Only 200 answers to GET are stored. One is fresh while its age is under max-age.
    """

    def __init__(self, send, clock):
        self._send = send
        self._clock = clock
        self._store = {}

    def request(self, method, url, headers=None):
        headers = dict(headers or {})
        if method != "GET":
            response = self._send(method, url, headers)
            if method in ("POST", "PUT", "PATCH", "DELETE") and response.status < 400:
                self._store.pop(url, None)
            return response
        entries = self._store.setdefault(url, [])
        entry = next((e for e in reversed(entries) if e.matches(headers)), None)
        if entry and entry.fresh(self._clock()):
            return _copy(entry.response)
        etag = header(entry.response.headers, "ETag") if entry else None
        response = self._send(method, url, headers | ({"If-None-Match": etag} if etag else {}))
        if etag and response.status == 304:
            response = _copy(entry.response, response.headers)
        if response.status == 200:
            entries[:] = [e for e in entries if not e.matches(headers)]
            names = [n.strip() for n in (header(response.headers, "Vary") or "").split(",")]
            if "*" not in names and "no-store" not in directives(response.headers):
                vary = {name: header(headers, name) for name in names if name}
                entries.append(_Entry(vary, self._clock(), _copy(response)))
        return response
