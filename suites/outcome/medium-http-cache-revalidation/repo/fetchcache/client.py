from .message import directives


class CachingClient:
    """Wraps send(method, url, headers) -> Response. clock() gives seconds.

    Only 200 answers to GET are stored. One is fresh while its age is under max-age.
    """

    def __init__(self, send, clock):
        self._send = send
        self._clock = clock
        self._store = {}

    def request(self, method, url, headers=None):
        headers = headers or {}
        if method != "GET":
            return self._send(method, url, headers)
        if url in self._store:
            stored_at, response = self._store[url]
            if self._clock() - stored_at < int(directives(response.headers).get("max-age", 0)):
                return response
        response = self._send(method, url, headers)
        if response.status == 200 and "no-store" not in directives(response.headers):
            self._store[url] = (self._clock(), response)
        return response
