from dataclasses import dataclass
from typing import NamedTuple


@dataclass
class Order:
    id: str
    owner: str
    side: str  # "buy" or "sell"
    price: int | None
    quantity: int
    tif: str = "GTC"
    display: int | None = None
    stop: int | None = None
    stp: str = "cancel_maker"


class Trade(NamedTuple):
    taker: str
    maker: str
    price: int
    quantity: int
