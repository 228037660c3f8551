"""Double-entry books."""

from dataclasses import dataclass

from .errors import InvalidInput


@dataclass(frozen=True)
class Entry:
    order_id: str
    memo: str
    amounts: dict


class Ledger:
    def __init__(self):
        self.entries = []

    def post(self, order_id, memo, **amounts):
        if sum(amounts.values()):
            raise InvalidInput(f"unbalanced entry for {order_id}")
        self.entries.append(Entry(order_id, memo, amounts))

    def balance(self, account, order_id=None):
        return sum(
            entry.amounts.get(account, 0)
            for entry in self.entries
            if order_id in (None, entry.order_id)
        )
