"""Token counts, and the dated list prices that turn them into dollars."""

import re
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveInt

from tarebench.core.errors import InputError, suggest
from tarebench.core.installed import shipped
from tarebench.core.models import Frozen, Stored, read_yaml

TOKEN_CLASSES = ("input", "output", "cache_read", "cache_write_5m", "cache_write_1h")
Count = Annotated[int, Field(ge=0, lt=10**15)]


class Usage(Frozen):
    """Billed tokens by class. `input` leaves out what was read from or written to the cache."""

    input: Count = 0
    output: Count = 0
    cache_read: Count = 0
    cache_write_5m: Count = 0
    cache_write_1h: Count = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write_5m + self.cache_write_1h

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: getattr(self, name) + getattr(other, name) for name in TOKEN_CLASSES})


class Rates(Frozen):
    """Dollars per million tokens."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    cache_read: NonNegativeFloat
    cache_write_5m: NonNegativeFloat
    cache_write_1h: NonNegativeFloat


class LongPrompt(Rates):
    """The rates for a whole request once its prompt is longer than `above` tokens."""

    above: int


class Price(Rates):
    """A model's rates, and the conditions under which they change."""

    since: date = date.min
    long_prompt: LongPrompt | None = None


def _check_url(text: str) -> str:
    url = urlsplit(text)
    if url.scheme not in ("http", "https") or not url.hostname or url.port == 0 or url.query or " " in text:
        raise ValueError("write an address such as https://api.example.com or http://127.0.0.1:8080")
    return text


def _check_no_password(text: str) -> str:
    if "@" in urlsplit(text).netloc:
        raise ValueError("this address is stored with the run, so it may hold no user or password")
    return text


Url = Annotated[str, AfterValidator(_check_url)]
BaseUrl = Annotated[Url, AfterValidator(_check_no_password)]


class Endpoint(Frozen):
    base_url: BaseUrl
    key_env: str


class Model(Frozen):
    """A model's prices, and the request rules that the agent and the simulator follow."""

    provider: str = ""
    aliases: tuple[str, ...] = ()
    prices: tuple[Price, ...] = Field(min_length=1)
    factors: dict[str, NonNegativeFloat] = Field(default_factory=dict)
    """What a `speed`, `service_tier` or `inference_geo` value multiplies the price by."""
    web_search_usd: NonNegativeFloat = 0.0
    context: int = 200_000
    max_output: PositiveInt | None = None
    """The most tokens in a reply. It bounds a request that sets no limit, which `context` does otherwise."""
    min_cacheable: int = 1024
    efforts: tuple[str, ...] = ()
    forced_tool_choice: bool = True
    binds_thinking: bool = False
    """Whether a thinking block is refused once the history before it has changed."""
    endpoint: Endpoint | None = None
    """Where the model is served, if not by the run's provider."""

    def price(self, day: date) -> Price:
        in_force = [price for price in self.prices if price.since <= day]
        if not in_force:
            first = min(price.since for price in self.prices)
            raise InputError(f"No price is listed for {day}: this model's prices start on {first}.")
        return max(in_force, key=lambda price: price.since)

    def dollars(self, usage: Usage, day: date) -> dict[str, float]:
        """The cost of one request by token class. Never pass totals: the tier depends on the request."""
        price = self.price(day)
        long = price.long_prompt
        rates = long if long and usage.prompt > long.above else price
        return {name: getattr(usage, name) * getattr(rates, name) / 1e6 for name in TOKEN_CLASSES}


class PriceList(Stored):
    """One file of conf/prices."""

    provider: str
    source: str
    checked: date
    endpoint: Endpoint | None = None
    models: dict[str, Model]


class Catalog(Frozen):
    """The models of all price lists, by name."""

    models: dict[str, Model]
    checked: dict[str, date] = Field(default_factory=dict)

    @classmethod
    def load(cls, conf_dirs: Iterable[Path] = ()) -> "Catalog":
        """The shipped prices, and those in the `prices` folder of each of `conf_dirs`."""
        models: dict[str, Model] = {}
        checked = {}
        for path in (p for conf in (shipped("conf"), *conf_dirs) for p in sorted(conf.glob("prices/*.yaml"))):
            prices = read_yaml(PriceList, path)
            checked[prices.provider] = prices.checked
            for name, model in prices.models.items():
                taken = {alias for known, other in models.items() for alias in (known, *other.aliases)}
                if clash := taken & {name, *model.aliases}:
                    raise InputError(f"{path}: {clash.pop()!r} is already priced. Give it another name.")
                update = {"provider": prices.provider, "endpoint": model.endpoint or prices.endpoint}
                models[name] = model.model_copy(update=update)
        return cls(models=models, checked=checked)

    def find(self, name: str) -> str | None:
        """The catalog's id for an id, an alias, `provider/id` or a dated snapshot."""
        if name in self.models:
            return name
        wanted = {name.lower(), re.sub(r"-(\d{8}|\d{4}-\d\d-\d\d)$", "", name.lower())}
        for known, model in self.models.items():
            names = {alias.lower() for alias in (known, *model.aliases)}
            if wanted & (names | {f"{model.provider.lower()}/{alias}" for alias in names}):
                return known
        return None

    def resolve(self, name: str) -> str:
        if known := self.find(name):
            return known
        raise InputError(
            f"The model {name!r} has no price. {suggest(name, self.models)} "
            "To price another model, add a file to conf/prices/."
        )
