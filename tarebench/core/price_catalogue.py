"""Prices from the data that genai-prices bundles. It is slow to import, so only a name in no file gets here.

The library's own search takes prefixes and substrings, and would price `claude-opus-4-10` as Opus 4.1.
Here a whole name must match.
"""

import math
import re
from datetime import UTC, date, datetime, time
from functools import cache
from typing import Any

from genai_prices import __version__, types
from genai_prices.data import providers

from tarebench.core.models import Json
from tarebench.core.spellings import Claude, claude, undated

ORIGIN = f"genai-prices {__version__}"
_PROVIDERS = {provider.id: provider for provider in providers}
# For each token class, the first of these that the catalogue states.
_RATES = {
    "input": ("input",),
    "output": ("output",),
    "cache_read": ("cache_read", "input"),
    "cache_write_5m": ("cache_write", "input"),
    "cache_write_1h": ("cache_write_1h", "cache_write", "input"),
}
_UNMETERED = ("requests_kcount", "output_reasoning_mtok", "output_citation_mtok")
_CONDITIONS = ("service_tier", "speed", "processing")
# The catalogue lacks the next three. Those of OpenAI are from the table of litellm 1.115.1.
# Times the input rate, a write to the cache for an hour (Claude) or for 12 hours (GPT).
_LONG_WRITES = {"claude": 2, "gpt-": 2.5}
_GPT_5_OR_6 = re.compile(r"(openai/)?gpt-[56](\.\d)?(-(codex|max|mini|nano|luna|terra|sol|astra))*")
_GPT_MAX_OUTPUT = 128_000
_LATEST = datetime.combine(date.max, time(), UTC)


def find(name: str) -> dict[str, Json]:
    """The fields of a `Model`, under the id to send. A second id is one that the provider may answer with."""
    return _of_claude(name, model) if (model := claude(name)) else _of_other(name)


def _of_claude(name: str, model: Claude) -> dict[str, Json]:
    info = _claudes().get(model)
    if model.seller == "google":
        info = info or _claudes().get(model._replace(seller="anthropic"))  # As the library does.
    if not info or not (fields := _fields(model.seller, info, long_writes=_LONG_WRITES["claude"])):
        return {}
    if model.seller != "anthropic":
        return {name: fields}
    if model.version >= (4, 6):
        fields["factors"]["us"] = 1.1  # The catalogue lacks US-only inference.
    return {info.id: fields | {"binds_thinking": model.version >= (5, 0)}}


def _of_other(name: str) -> dict[str, Json]:
    """OpenRouter's `vendor/model`, else `provider/model`, else a name at its maker's own price."""
    prefix, _, rest = name.partition("/")
    makers = [each.id for each in providers if each.model_match and each.model_match.is_match(name)]
    # A name with capitals is a Hugging Face one, whose server may be the user's own.
    places = [("openrouter", name)] if rest and name.islower() else []
    places += [(prefix, rest)] if rest and prefix in _PROVIDERS else []
    places += [(maker, name) for maker in makers[:1] if not rest or maker in ("cloudflare", "fireworks")]
    for seller, wanted in places:
        for spelt in dict.fromkeys((wanted.lower(), undated(wanted.lower()))):
            for info in _PROVIDERS[seller].models:
                if info.id.lower() == spelt or _names(info.match, spelt):
                    long_writes = next((times for kind, times in _LONG_WRITES.items() if kind in spelt), None)
                    fields = _fields(seller, info, long_writes=long_writes)
                    ids = (name, info.id) if wanted == name else (name,)
                    # Thinking is taken to bind, as for any model that nothing is known of.
                    return dict.fromkeys(ids, fields | {"binds_thinking": True}) if fields else {}
    return {}


@cache
def _claudes() -> dict[Claude, types.ModelInfo]:
    found: dict[Claude, types.ModelInfo] = {}
    for seller in ("anthropic", "aws", "google", "openrouter"):
        for info in _PROVIDERS[seller].models:
            name = info.id.replace("regional.", "us.")
            if model := claude({"google": "vertex_ai/", "openrouter": "openrouter/"}.get(seller, "") + name):
                found.setdefault(model, info)
    return found


def _names(clause: types.MatchLogic, name: str) -> bool:
    if isinstance(clause, types.ClauseOr):
        return any(_names(each, name) for each in clause.or_)
    if isinstance(clause, types.ClauseRegex):
        return ".*" not in clause.regex and bool(re.fullmatch(clause.regex, name))
    return any(isinstance(text, str) and text.lower() == name for text in vars(clause).values())


def _fields(seller: str, info: types.ModelInfo, *, long_writes: float | None) -> Json | None:
    """None if the meter cannot follow the model's prices, as when they change with the hour."""
    dated = info.prices if isinstance(info.prices, list) else [types.ConditionalPrice(prices=info.prices)]
    prices = []
    for each in dated:
        price = _price(each.prices, long_writes)
        if not price or isinstance(each.constraint, types.TimeOfDateConstraint):
            return None
        prices.append(price | ({"since": each.constraint.start_date} if each.constraint else {}))
    if not prices:
        return None
    searches = getattr(dated[-1].prices, "web_searches_kcount", None) or 0
    fields = {"provider": seller, "origin": ORIGIN, "prices": prices, "factors": _factors(info)}
    context = {"context": info.context_window} if info.context_window else {}
    output = {"max_output": _GPT_MAX_OUTPUT} if _GPT_5_OR_6.fullmatch(info.id) else {}
    return fields | context | output | {"web_search_usd": float(searches) / 1000}


def _price(listed: types.ModelPrice, long_writes: float | None = None) -> Json | None:
    stated = {name: value for name, value in vars(listed).items() if value is not None}
    if not {"input_mtok", "output_mtok"} <= set(stated) or any(stated.get(name) for name in _UNMETERED):
        return None
    rates = {
        kind: next(stated[f"{name}_mtok"] for name in names if f"{name}_mtok" in stated)
        for kind, names in _RATES.items()
    }
    starts = {tier.start for rate in rates.values() for tier in getattr(rate, "tiers", ())}
    if len(starts) > 1:
        return None
    short, long = ({kind: _rate(rate, above) for kind, rate in rates.items()} for above in (False, True))
    if long_writes and "cache_write_1h_mtok" not in stated:
        for each in (short, long):
            each["cache_write_1h"] = long_writes * each["input"]
    return short | ({"long_prompt": long | {"above": starts.pop()}} if starts else {})


def _rate(rate: Any, above: bool) -> float:
    if isinstance(rate, types.TieredPrices):
        return float(rate.tiers[-1].price if above and rate.tiers else rate.base)
    return float(rate)


def _factors(info: types.ModelInfo) -> dict[str, float]:
    """The service tiers and speeds that multiply all of the latest rates alike."""
    factors, standard = {}, _price(info.get_prices(_LATEST)) or {}
    for variant in info.price_variants or ():
        (condition, value), *others = variant.when.items()
        if others or condition not in _CONDITIONS or value == "default":
            continue
        price = _price(info.get_prices(_LATEST, {condition: value})) or {}
        ratios = [price[kind] / standard[kind] for kind in _RATES if kind in price and standard.get(kind)]
        # The tolerance is for rates that the provider rounds.
        if ratios and all(math.isclose(ratio, ratios[0], rel_tol=0.05) for ratio in ratios):
            factors[value] = round(ratios[0], 6)
    return factors
