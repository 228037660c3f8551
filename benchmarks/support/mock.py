"""An instant Messages API: COUNT shell calls, then the end. Prints its address.

python benchmarks/support/mock.py COUNT [LAST_COMMAND [OTHER_COMMANDS]]

The stream for a request that holds "SLOW" lasts two seconds, so that many can be open at once.
"""

import asyncio
import json
import socket
import sys
from typing import Any

from aiohttp import web

FIX = "echo 'from statistics import median' > averages.py"
SUBMIT = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
USAGE = {"input_tokens": 100, "output_tokens": 10}


def commands(count: int, last: str = FIX, other: str = "") -> list[str]:
    return [*(f"echo {number}; {other}" if other else f"echo {number}" for number in range(1, count)), last][
        :count
    ]


def block_events(block: dict[str, Any]) -> list[dict[str, Any]]:
    if "input" in block:
        empty: dict[str, Any] = {"input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    else:
        empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
    return [
        {"type": "content_block_start", "index": 0, "content_block": block | empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
    ]


async def handle(http: web.Request) -> web.StreamResponse:
    body = await http.read()
    turn, script = body.count(b'"tool_use_id"'), commands(int(sys.argv[1]), *sys.argv[2:])
    # mini-swe-agent ends by a command, which takes the place of the last one.
    if b"COMPLETE_TASK" in body:
        script[-1] = SUBMIT
    calls = [
        {"type": "tool_use", "id": f"toolu_{turn}", "name": "bash", "input": {"command": command}}
        for command in script[turn : turn + 1]
    ]
    message = {
        "id": "msg",
        "type": "message",
        "role": "assistant",
        "model": "claude-sonnet-5-5",
        "usage": USAGE,
    }
    content, stop = (calls, "tool_use") if calls else ([{"type": "text", "text": "Done."}], "end_turn")
    if b'"stream":true' not in body:
        return web.json_response({**message, "content": content, "stop_reason": stop})
    stream = web.StreamResponse(headers={"content-type": "text/event-stream"})
    await stream.prepare(http)
    slow = b'"SLOW"' in body
    for event in [
        {"type": "message_start", "message": message},
        *([{"type": "ping"}] * 18 if slow else block_events(content[0])),
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": USAGE},
        {"type": "message_stop"},
    ]:
        await stream.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
        if slow:
            await asyncio.sleep(0.1)
    return stream


if __name__ == "__main__":
    app = web.Application(client_max_size=1 << 25)
    app.router.add_post("/v1/messages", handle)
    listener = socket.create_server(("127.0.0.1", 0), backlog=512)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    web.run_app(app, sock=listener, print=None, access_log=None)
