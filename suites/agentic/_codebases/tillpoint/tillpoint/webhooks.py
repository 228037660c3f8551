"""Events that the card provider posts to us."""

import json


class Receiver:
    def __init__(self, shop, secrets, clock):
        self.shop = shop
        self.secrets = secrets
        self.clock = clock

    def handle(self, headers, body):
        """Take the headers (a dict) and body (bytes) of a request; return an HTTP status."""
        if "Pay-Signature" not in headers:
            return 401
        event = json.loads(body)
        if event["type"] == "dispute.opened":
            order = self.shop.order(event["order"])
            order.status = "disputed"
            self.shop.audit.append(f"{order.id} disputed")
        return 200
