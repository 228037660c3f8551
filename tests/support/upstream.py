"""A Messages API server that shares no code with tarebench, and keeps a ledger of its own."""

import json
import threading
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Input, output, cache read, 5-minute write, 1-hour write: dollars per million tokens.
PRICES = {
    "claude-sonnet-5-5": ("2", "10", "0.10", "2.50", "4"),
    "claude-opus-5-5": ("4", "20", "0.20", "5", "8"),
    "claude-haiku-5-5": ("0.10", "0.50", "0.01", "0.125", "0.20"),
}


def usage(plain=10, output=20, read=300, short=400, long=50):
    return {
        "input_tokens": plain,
        "output_tokens": output,
        "cache_read_input_tokens": read,
        "cache_creation_input_tokens": short + long,
        "cache_creation": {"ephemeral_5m_input_tokens": short, "ephemeral_1h_input_tokens": long},
    }


def message(*content, **fields):
    content = list(content) or [{"type": "text", "text": "Done."}]
    stop = "tool_use" if content[-1]["type"] == "tool_use" else "end_turn"
    reply = {"id": "msg_1", "type": "message", "role": "assistant", "content": content, "stop_reason": stop}
    return {**reply, "usage": usage(), **fields}


def call(name, number=1, **arguments):
    return {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": arguments}


def error(status, kind="api_error", text="No.", headers=None, **details):
    body = {"type": "error", "error": {"type": kind, "message": text, "details": details}}
    return {"status": status, "headers": headers or {}, "body": body}


def page(status, body="<html>A timeout occurred</html>", kind="text/html", headers=None, billed=None):
    """Any answer, as its bytes. `billed` is the usage that the server charges for it all the same."""
    headers = {"content-type": kind, **(headers or {})}
    return {"status": status, "headers": headers, "body": body.encode(), "billed": billed}


def stream_of(reply):
    counts = dict(reply["usage"] or {})
    totals = {key: counts.pop(key) for key in ("output_tokens", "cost") if key in counts}
    opening = {**reply, "content": [], "stop_reason": None, "usage": {**counts, "output_tokens": 1}}
    events = [{"type": "message_start", "message": opening}, {"type": "ping"}]
    for index, block in enumerate(reply["content"]):
        if block["type"] == "text":
            start, deltas = {**block, "text": ""}, [{"type": "text_delta", "text": c} for c in block["text"]]
        elif block["type"] == "thinking":
            start = {**block, "thinking": "", "signature": ""}
            deltas = [{"type": "thinking_delta", "thinking": c} for c in block["thinking"]]
            deltas.append({"type": "signature_delta", "signature": block["signature"]})
        elif "input" in block:
            start = {**block, "input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": c} for c in json.dumps(block["input"])]
        else:
            start, deltas = block, []
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    totals["input_tokens"] = None
    events.append({"type": "message_delta", "delta": {"stop_reason": reply["stop_reason"]}, "usage": totals})
    events.append({"type": "message_stop"})
    return [f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode() for event in events]


class Upstream(ThreadingHTTPServer):
    """Answers from `script` while it lasts, then by calling `answer(request)`.

    A message may carry `cut`, the number of events to send, and `gate`, an Event to wait for after the first.
    It may carry `headers` too, and `billed`, the usage to charge in place of the one that it reports.
    """

    request_queue_size = 256

    def __init__(self, answer=lambda request: message()):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.answer, self.script, self.seen = answer, [], []
        self.dollars = Decimal(0)
        self.lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Clients are killed on purpose."""

    @staticmethod
    def stream_of(reply, request=None):
        return stream_of(reply)

    def bill(self, reply):
        counts, prices = reply.get("usage"), PRICES.get(reply["model"])
        if counts and prices:
            tokens = [counts["input_tokens"], counts["output_tokens"], counts["cache_read_input_tokens"]]
            tokens += counts["cache_creation"].values()
            with self.lock:
                self.dollars += (
                    sum(n * Decimal(price) for n, price in zip(tokens, prices, strict=True)) / 10**6
                )


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["content-length"]))
        request = json.loads(raw)
        with self.server.lock:
            self.server.seen.append({"path": self.path, "headers": self.headers, "body": request, "raw": raw})
            scripted = self.server.script.pop(0) if self.server.script else None
        reply = dict(scripted or self.server.answer(request))
        billed = reply.pop("billed", None) or reply.get("usage")
        self.server.bill({"model": request.get("model"), **reply, "usage": billed})
        if "body" in reply:
            body = reply["body"]
            self.begin(reply["status"], "application/json", reply["headers"])
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())
            return
        cut, gate = reply.pop("cut", None), reply.pop("gate", None)
        reply.setdefault("model", request["model"])
        kind = "text/event-stream" if request.get("stream") else "application/json"
        self.begin(200, kind, reply.pop("headers", {}))
        body = json.dumps(reply).encode()
        for part in (
            self.server.stream_of(reply, request) if request.get("stream") else [body[:9], body[9:]]
        )[:cut]:
            self.wfile.write(part)
            if gate:
                gate.wait(60)

    def begin(self, status, kind, headers):
        self.send_response(status)
        for name, value in {"content-type": kind, **headers}.items():
            self.send_header(name, value)
        self.end_headers()
