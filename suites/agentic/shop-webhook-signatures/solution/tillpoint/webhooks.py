"""Events that the card provider posts to us."""

import hmac
import json
import re

TOLERANCE = 300


class Receiver:
    def __init__(self, shop, secrets, clock):
        self.shop = shop
        self.secrets = secrets
        self.clock = clock
        self._handled = set()
        self._earlier_status = {}

    def handle(self, headers, body):
        """Take the headers (a dict) and body (bytes) of a request; return an HTTP status."""
        if not self._verified(headers, body):
            return 401
        try:
            event = json.loads(body)
        except (ValueError, RecursionError):
            return 400
        if not isinstance(event, dict) or not all(
            isinstance(event.get(key), str) for key in ("id", "type")
        ):
            return 400
        if event["type"] not in ("dispute.opened", "dispute.closed"):
            return 200
        if not isinstance(event.get("order"), str):
            return 400
        order = self.shop.orders.get(event["order"])
        if order is None:
            return 404
        if event["id"] in self._handled:
            return 200
        self._handled.add(event["id"])
        if event["type"] == "dispute.closed":
            order.status = self._earlier_status.pop(order.id, order.status)
        elif order.status not in ("cancelled", "disputed"):
            self._earlier_status[order.id] = order.status
            order.status = "disputed"
            self.shop.audit.append(f"{order.id} disputed")
        return 200

    def _verified(self, headers, body):
        header = next(
            (value for name, value in headers.items() if name.lower() == "pay-signature"), ""
        )
        fields = [part.strip().partition("=")[::2] for part in header.split(",")]
        sent = dict(fields).get("t", "")
        if not re.fullmatch(r"[0-9]{1,12}", sent) or abs(self.clock() - int(sent)) > TOLERANCE:
            return False
        expected = [
            hmac.new(secret.encode(), sent.encode() + b"." + body, "sha256").hexdigest()
            for secret in self.secrets
            if secret
        ]
        return any(
            hmac.compare_digest(value, digest)
            for name, value in fields
            if name == "v1" and value.isascii()
            for digest in expected
        )
