"""A provider under strain: a token bucket, overloads, cut streams and stalls. It keeps its own ledger."""

import math
import random
import threading
import time
from collections import Counter

from tests.support.upstream import Handler, Upstream, error, stream_of


class Strained(Upstream):
    """Every fault is off until its attribute is set. `faults` counts those that were dealt.

    A prompt's tokens are its reply's usage, so `answer` is also called for requests that are then refused.
    """

    def __init__(self, answer, *, tokens_a_minute=math.inf, minute_s=60.0, cut_chance=0.0, seed=0):
        super().__init__(self._strain)
        self.RequestHandlerClass = PingingHandler
        self.healthy, self.cut_chance = answer, cut_chance
        self.faults = Counter()
        self.closing = threading.Event()
        self._random = random.Random(seed)
        self._overloaded_until = 0.0
        self.limit(tokens_a_minute, minute_s)

    def __exit__(self, *details):
        self.closing.set()
        super().__exit__(*details)

    def limit(self, tokens_a_minute, minute_s=60.0):
        """Start with a full bucket. A shorter `minute_s` scales time down."""
        self._size = self._tokens = tokens_a_minute
        self._rate, self._filled_at = tokens_a_minute / minute_s, time.monotonic()

    def empty(self):
        self._tokens, self._filled_at = 0, time.monotonic()

    def overload(self, seconds):
        self._overloaded_until = time.monotonic() + seconds

    def _strain(self, request):
        reply = self.healthy(request)
        if "status" in reply:
            return reply
        with self.lock:
            if time.monotonic() < self._overloaded_until:
                self.faults["overloaded"] += 1
                return error(529, "overloaded_error", "Overloaded")
            # As at the provider, cache reads do not count against the limit.
            if wait := self._take(
                reply["usage"]["input_tokens"] + reply["usage"]["cache_creation_input_tokens"]
            ):
                self.faults["limited"] += 1
                return error(
                    429, "rate_limit_error", "Too many input tokens.", {"retry-after": f"{wait:.3f}"}
                )
            if self._random.random() < self.cut_chance:
                self.faults["cut"] += 1
                return reply | {"cut": 3 if request.get("stream") else 1}
        return reply

    def _take(self, tokens):
        """0 if the bucket holds `tokens`, or else the seconds until it will."""
        if self._size == math.inf:
            return 0
        now = time.monotonic()
        self._tokens = min(self._size, self._tokens + (now - self._filled_at) * self._rate)
        self._filled_at = now
        if tokens > self._tokens:
            return (tokens - self._tokens) / self._rate + 0.001
        self._tokens -= tokens
        return 0


class Pings:
    """As a streamed message's `gate`: after the first event, only pings come, until the client leaves."""


class PingingHandler(Handler):
    def do_POST(self):
        with self.server.lock:
            script = self.server.script
            stalled = script.pop(0) if script and script[0].get("gate") is Pings else None
        if not stalled:
            return super().do_POST()
        self.rfile.read(int(self.headers["content-length"]))
        reply = {"model": "claude-sonnet-5-5", **stalled, "gate": None}
        self.server.bill(reply)
        self.server.faults["stalled"] += 1
        self.begin(200, "text/event-stream", {})
        opening, ping, *_ = stream_of(reply)
        self.wfile.write(opening)
        while not self.server.closing.wait(0.05):
            self.wfile.write(ping)
        return None
