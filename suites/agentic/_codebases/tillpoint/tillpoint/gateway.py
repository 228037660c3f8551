"""An in-memory copy of the card provider's API, for development and tests."""

from .errors import Declined, GatewayTimeout


class SandboxGateway:
    """A repeated call with the same key moves no money and returns the first result.

    `faults` scripts the next calls: "lost-request", "lost-reply", "decline" or None.
    """

    def __init__(self):
        self.faults = []
        self.movements = []
        self._results = {}

    def charge(self, card, cents, key=None):
        return self._move(cents, key)

    def refund(self, charge_id, cents, key=None):
        return self._move(-cents, key)

    def _move(self, cents, key):
        fault = self.faults.pop(0) if self.faults else None
        if fault == "lost-request":
            raise GatewayTimeout("no answer")
        result = self._results.get(key)
        if result is None:
            if fault == "decline":
                raise Declined("refused by the bank")
            self.movements.append(cents)
            result = f"tx_{len(self.movements)}"
            if key is not None:
                self._results[key] = result
        if fault == "lost-reply":
            raise GatewayTimeout("no answer")
        return result
