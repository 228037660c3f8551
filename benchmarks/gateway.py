"""The delay that the gateway adds to a 200 kB request, alone and beside 100 open streams.

python benchmarks/gateway.py [--no-trace]

Each request has a last message that the trace has not seen, as in a trial.
"""

import asyncio
import json
import multiprocessing
import os
import secrets
import sys
import tempfile
import time
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median

import aiohttp
from support.harness import ENVIRONMENT, mock

from tarebench.core.experiment import Limits, Trial
from tarebench.core.prices import Catalog
from tarebench.gateway import Gateway, Ledger, Session
from tarebench.providers.base import Provider
from tarebench.store import Run
from tarebench.traces import TraceWriter, read_trace

TURNS = [
    {"role": ("user", "assistant")[n % 2], "content": [{"type": "text", "text": "a line of output\n" * 110}]}
    for n in range(99)
]
TURNS[-1]["content"][0]["text"] += "NEW"
REQUEST = {"model": "claude-sonnet-5-5", "max_tokens": 1000, "messages": TURNS}
PLAIN, STREAMED = (
    json.dumps(REQUEST | more, separators=(",", ":")).encode()
    for more in ({"stream": False}, {"stream": True, "system": "SLOW"})
)


def serve(upstream: str, pipe: Connection, traced: bool) -> None:
    os.environ.update(ENVIRONMENT)
    with tempfile.TemporaryDirectory() as folder:
        run, trial = Run(Path(folder)), Trial(task="t", arm="a", repeat=0)
        trace = TraceWriter(partial(run.append_trace, trial, 0)) if traced else None
        session = Session(trial, 0, "0" * 12, Limits(steps=10**6, cost_usd=10**6), trace=trace)
        ledger = Ledger(run.call_rows.append, 10**6)
        with (
            Gateway(Provider(kind="anthropic", base_url=upstream), Catalog.load(), ledger) as gateway,
            gateway.open(session),
        ):
            pipe.send((gateway.url, session.token))
            pipe.recv()
        calls = [call for path in run.path.glob("traces/*/*") for call in read_trace(path).calls.values()]
        pipe.send((session.steps, sum(bool(call.sent and call.reply) for call in calls)))


async def measure(direct: str, metered: str, token: str) -> None:
    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0), headers={"x-api-key": token}
    ) as http:

        async def send(url: str, body: bytes, after: float = 0) -> float:
            await asyncio.sleep(after)
            body = body.replace(b"NEW", secrets.token_hex(4).encode())
            began = time.perf_counter()
            async with http.post(f"{url}/v1/messages", data=body, raise_for_status=True) as reply:
                await reply.read()
            return 1000 * (time.perf_counter() - began)

        async def added(pairs: int) -> float:
            return median([await send(metered, PLAIN) - await send(direct, PLAIN) for _ in range(pairs)])

        print(f"Added to a request of {len(PLAIN) // 1000} kB, median of 500: {await added(500):.2f} ms")
        plain = await asyncio.gather(*(send(direct, STREAMED, n / 200) for n in range(100)))
        streams = asyncio.gather(*(send(metered, STREAMED, n / 200) for n in range(100)))
        await asyncio.sleep(0.7)
        print(f"The same beside 100 open streams, median of 100: {await added(100):.2f} ms")
        print(f"A stream's median: {median(plain):.0f} ms direct, {median(await streams):.0f} ms metered")


if __name__ == "__main__":
    traced = "--no-trace" not in sys.argv
    with mock(0) as url:
        ours, theirs = multiprocessing.Pipe()
        multiprocessing.Process(target=serve, args=(url, theirs, traced), daemon=True).start()
        asyncio.run(measure(url, *ours.recv()))
        ours.send("stop")
        assert ours.recv() == (700, 700 * traced), "every call is metered and traced"
