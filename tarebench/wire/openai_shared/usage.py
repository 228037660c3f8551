"""The cost of a call in either format: its worst case before it is sent, and its charge afterwards."""

from datetime import date

from tarebench.core.errors import InputError
from tarebench.core.models import Json
from tarebench.core.prices import Catalog, Model, Usage
from tarebench.core.records import Charge
from tarebench.core.spellings import billed
from tarebench.wire.openai_shared.content import member

# The provider's own preamble, which is not in the request.
_UNSEEN_TOKENS = 2000
# An allowance, since an image's bytes do not bound its tokens.
_IMAGE_TOKENS = 50_000
_IMAGES = (b'"type":"input_image"', b'"type":"image_url"', b'"type":"computer_screenshot"')
_FILES = (b'"type":"input_file"', b'"type":"file"', b'"type":"input_audio"', b'"type":"video_url"')
# Service tiers that are not billed at list price, each with its name in a model's `factors`.
_TIERS = {
    "flex": "flex",
    "priority": "priority",
    "fast": "priority",
    "ultrafast": "ultrafast",
    "scale": "scale",
}


def worst_case(request: Json, body: bytes, model: Model, day: date, output: int) -> float:
    """A token for every byte, all written to the cache, and `output` tokens."""
    prompt = len(body) + _UNSEEN_TOKENS + _IMAGE_TOKENS * sum(map(body.count, _IMAGES))
    prompt = model.context if any(sign in body for sign in _FILES) else min(prompt, model.context)
    for_long = b'"ttl":"12h"' in body or b'"ttl":"1h"' in body
    dollars = max(
        sum(model.dollars(Usage(**{name: prompt}, output=output), day).values())
        for name in ("input", "cache_write_5m", *(["cache_write_1h"] if for_long else []))
    )
    asked = str(request.get("service_tier") or "auto")
    if asked in _TIERS and _TIERS[asked] not in model.factors:
        raise InputError(
            f"The service tier {asked!r} of {request['model']!r} has no price. "
            f"Add `{_TIERS[asked]}` to that model's `factors` in conf/prices/."
        )
    # A project can default to priority processing without the request saying so.
    return dollars * max(1, model.factors.get("priority" if asked == "auto" else _TIERS.get(asked, ""), 1))


def charges(
    message: Json, sent_model: str, catalog: Catalog, prompt: str, output: str, searches: int = 0
) -> tuple[Charge, ...]:
    """`prompt` and `output` are the format's names for its two counts."""
    try:
        usage = read_usage(message["usage"], prompt, output)
    except (LookupError, TypeError, ValueError, AttributeError):
        return ()
    name = billed(str(message.get("model") or sent_model), sent_model)
    known, tier = catalog.find(name), _TIERS.get(str(message.get("service_tier")))
    factors = catalog.models[known].factors if known else {}
    model = known or ascii(name)[1:-1][:100]
    if known and tier and tier not in factors:
        model = f"{model} (service tier {tier})"  # A name without a price, so the cost is unknown.
    return (Charge(model=model, usage=usage, factor=factors.get(tier or "", 1), web_searches=searches),)


def read_usage(counts: Json, prompt: str, output: str) -> Usage:
    """The prompt's count includes what was read from the cache, and what was written to it."""
    details = member(counts, f"{prompt}_details")
    read = details.get("cached_tokens") or counts.get("prompt_cache_hit_tokens") or 0
    written = details.get("cache_write_tokens") or 0
    for_long = member(details, "cache_write_tokens_details").get("ttl_12h_tokens") or 0
    return Usage(
        input=counts[prompt] - read - written,
        # OpenAI counts reasoning as output. Some servers count it in the total alone.
        output=max(counts.get(output) or 0, (counts.get("total_tokens") or 0) - counts[prompt]),
        cache_read=read,
        cache_write_5m=written - for_long,
        cache_write_1h=for_long,
    )
