"""Token counts, and the dated list prices that turn them into dollars."""

import json
import re
from collections.abc import Iterable
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveInt

from tarebench.core.errors import InputError, suggest
from tarebench.core.installed import shipped
from tarebench.core.models import Frozen, Json, Stored, read_yaml
from tarebench.core.spellings import claude, undated

TOKEN_CLASSES = ("input", "output", "cache_read", "cache_write_5m", "cache_write_1h")
Count = Annotated[int, Field(ge=0, lt=10**15)]
_RULES = {"context", "max_output", "min_cacheable", "efforts", "forced_tool_choice", "binds_thinking"}
_MODEL_NAME = re.compile(r"(?=.*[\d-])[\w@][\w.:/@\[\]-]{1,200}", re.ASCII)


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


WireName = Literal["anthropic", "openai_chat", "openai_responses"]


class Endpoint(Frozen):
    base_url: BaseUrl
    key_env: str
    wire: WireName = "anthropic"
    """The format in which the built-in agent calls it."""


class Model(Frozen):
    """A model's prices, and the request rules that the agent and the simulator follow."""

    provider: str = ""
    origin: str = ""
    """Where the prices were looked up. Empty for a model that a price file lists."""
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
    """Models by name. One that a run stored is closed: `load` gives one that looks further names up."""

    models: dict[str, Model]
    checked: dict[str, date] = Field(default_factory=dict)

    @classmethod
    def load(cls, conf_dirs: Iterable[Path] = (), earlier: Json | None = None) -> "Catalog":
        """The files in the `prices` folder of each of `conf_dirs`, over ours, over the catalogue.

        `earlier` holds a run's or a lock's models. They stand in for any that the catalogue has dropped.
        """
        checked: dict[str, date] = {}
        models = _read([shipped("conf")], checked)
        for name, model in _read(conf_dirs, checked).items():
            taken = {name, *model.aliases}
            if ours := models.pop(name, None):
                unstated = (_RULES | {"aliases"}) - model.model_fields_set
                model = model.model_copy(update={field: getattr(ours, field) for field in unstated})
            for other in [other for other in models if taken & set(models[other].aliases)]:
                aliases = tuple(alias for alias in models[other].aliases if alias not in taken)
                models[other] = models[other].model_copy(update={"aliases": aliases})
            models[name] = model
        return _OpenCatalog(models=models, checked=checked, earlier=earlier or {})

    def closed(self) -> "Catalog":
        """The models so far, as a run stores them."""
        return Catalog(models=dict(self.models), checked=self.checked)

    def find(self, name: str) -> str | None:
        """The catalog's id for an id, an alias, `provider/id`, a dated snapshot or a provider's spelling."""
        if name in self.models:
            return name
        # A copy, since another thread may add a model.
        models, lower = self.models.copy(), name.lower()
        spelt, bare = claude(name), undated(lower)
        for wanted in dict.fromkeys((lower, bare)):
            for known, model in models.items():
                names = {alias.lower() for alias in (known, *model.aliases)}
                if wanted in names or wanted in {f"{model.provider.lower()}/{alias}" for alias in names}:
                    # The catalogue may price a snapshot, or OpenRouter's name, apart.
                    return (lower != known.lower() and model.origin and self._look_up(name)) or known
        if spelt and spelt.seller == "anthropic":
            return next((known for known in models if claude(known) == spelt), None) or self._look_up(name)
        # A reseller's name is what must be sent to it, so each spelling is an id of its own.
        return self._look_up(name)

    def resolve(self, name: str) -> str:
        if known := self.find(name):
            return known
        raise InputError(
            f"The model {name!r} has no price. {suggest(name, self.models)} {self.how_to_price(name)}"
        )

    def how_to_price(self, name: str) -> str:
        """The file that would price a model, to paste."""
        rates = ", ".join(f"{kind}: ???" for kind in TOKEN_CLASSES)
        file = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:60] or "mine"
        return (
            f"To price it, save these lines as conf/prices/{file}.yaml, with dollars per million tokens "
            "for each ???:\n\n"
            f"schema: 1\nprovider: mine\nsource: The provider's price page.\n"
            f"checked: {datetime.now(UTC).date()}\n"
            f"models:\n  {json.dumps(name[:200])}:\n    prices:\n      - {{{rates}}}\n"
        )

    def _look_up(self, name: str) -> str | None:
        return None


class _OpenCatalog(Catalog):
    """A catalog that adds a model from the catalogue when it is first named."""

    earlier: Json = Field(default_factory=dict, exclude=True)

    def _look_up(self, name: str) -> str | None:
        if not _MODEL_NAME.fullmatch(name):
            return None
        from tarebench.core import price_catalogue

        if listed := price_catalogue.find(name):
            for known, fields in listed.items():
                # A reseller's model follows the request rules of Anthropic's.
                own = (
                    self.find(spelt.id) if (spelt := claude(known)) and spelt.seller != "anthropic" else None
                )
                rules = self.models[own].model_dump(include=_RULES) if own else {}
                self.models.setdefault(known, Model.model_validate(fields | rules))
            return next(iter(listed))
        was = Catalog(models={key: model for key, model in self.earlier.items() if model.get("origin")})
        if kept := was.find(name):
            self.models.setdefault(kept, was.models[kept])
        return kept


def _read(conf_dirs: Iterable[Path], checked: dict[str, date]) -> dict[str, Model]:
    models: dict[str, Model] = {}
    for path in (path for conf in conf_dirs for path in sorted(conf.glob("prices/*.yaml"))):
        prices = read_yaml(PriceList, path)
        checked[prices.provider] = prices.checked
        for name, model in prices.models.items():
            taken = {alias for known, other in models.items() for alias in (known, *other.aliases)}
            if clash := taken & {name, *model.aliases}:
                raise InputError(f"{path}: {clash.pop()!r} is already priced. Give it another name.")
            update = {
                "provider": prices.provider,
                "endpoint": model.endpoint or prices.endpoint,
                "origin": "",
            }
            models[name] = model.model_copy(update=update)
    return models
