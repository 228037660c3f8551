"""An instant Messages API: COUNT shell calls, then the end. Prints its address.

python benchmarks/support/mock.py COUNT [LAST_COMMAND]
"""

import asyncio
import json
import socket
import sys

from aiohttp import web

FIX = "echo 'from statistics import median' > averages.py"
SUBMIT = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
USAGE = {"input_tokens": 100, "output_tokens": 10}


def commands(count: int, last: str = FIX) -> list[str]:
    return [*(f"echo {number}" for number in range(1, count)), last][:count]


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
    if b'"stream":true' not in body:
        content = calls or [{"type": "text", "text": "Done."}]
        return web.json_response(
            {**message, "content": content, "stop_reason": "tool_use" if calls else "end_turn"}
        )
    stream = web.StreamResponse(headers={"content-type": "text/event-stream"})
    await stream.prepare(http)
    end = {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": USAGE}
    for event in [
        {"type": "message_start", "message": message},
        *[{"type": "ping"}] * 18,
        end,
        {"type": "message_stop"},
    ]:
        await stream.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())
        await asyncio.sleep(0.1)
    return stream


if __name__ == "__main__":
    app = web.Application(client_max_size=1 << 25)
    app.router.add_post("/v1/messages", handle)
    listener = socket.create_server(("127.0.0.1", 0), backlog=512)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    web.run_app(app, sock=listener, print=None, access_log=None)
