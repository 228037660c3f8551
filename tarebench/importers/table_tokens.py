"""A table's token columns as classes that do not overlap, and as dollars where a row states no cost."""

import pandas as pd

from tarebench.core.errors import InputError
from tarebench.core.prices import TOKEN_CLASSES
from tarebench.core.text import count
from tarebench.importers.cells import Table
from tarebench.importers.pricing import Pricer, Used
from tarebench.importers.tables import spelling


def split_tokens(table: Table, rows: pd.DataFrame) -> None:
    """Totals that hold other classes become classes that do not overlap."""

    def part(kind: str) -> "pd.Series[float]":
        return rows.get(f"{kind}_tokens", pd.Series(0.0, rows.index)).fillna(0)

    for whole, rest, parts in (
        ("cache_write_tokens", "cache_write_5m_tokens", ["cache_write_1h"]),
        ("prompt_tokens", "input_tokens", ["cache_read", "cache_write_5m", "cache_write_1h"]),
    ):
        if whole in rows:
            left = rows.pop(whole) - sum(map(part, parts))
            if rest in rows:
                left = rows[rest].fillna(left)
            fix = f"If it leaves them out, give --column {rest}={table.fields[whole].name}."
            table.refuse(whole, left < 0, f"which is less than the cached tokens that it includes. {fix}")
            rows[rest] = left
    if "cache_write_5m_tokens" in rows and "cache_write_1h_tokens" not in rows and "cache_ttl" in table:
        hour = table.words("cache_ttl").isin(["1h", "60m", "3600"])
        rows["cache_write_1h_tokens"] = rows.cache_write_5m_tokens.where(hour, 0)
        rows["cache_write_5m_tokens"] -= rows.cache_write_1h_tokens


def price(table: Table, rows: pd.DataFrame, pricer: Pricer) -> None:
    columns = [f"{kind}_tokens" for kind in TOKEN_CLASSES]
    known = rows.reindex(columns=[*columns, "cost_usd", "turns"])
    needed = known.cost_usd.isna() & known.input_tokens.notna() & known.output_tokens.notna()
    unread = [name for name in table.header if "cost" in name.casefold()]
    if "cost_usd" not in table and "cost_usd" not in table.chosen and unread:
        likeliest = next((name for name in unread if "total" in name.casefold()), unread[0])
        table.notes.append(
            f"{likeliest!r} was not read as the cost. If it is, give --column cost_usd=COLUMN."
        )
    if not (pricer.enabled and needed.any()):
        return
    models = table.labels("model").where(table.words("model") != "", pricer.model)
    if nameless := int((needed & (models == "")).sum()):
        table.notes.append(
            f"The tokens of {count(nameless, 'row')} have no model to price them. Give --model."
        )
    if not (needed := needed & (models != "")).any():
        return
    _check_overlap(table, known[needed])
    if "cache_write_1h_tokens" not in rows and (known.cache_write_5m_tokens[needed] > 0).any():
        table.notes.append("Cache writes were priced as 5-minute ones, since no column counts 1-hour ones.")
    days = pd.Series(None, rows.index, dtype=object)
    if "date" in table and not pricer.day:
        days = table.dates("date").dt.date.astype(object).where(lambda day: day.notna(), None)
    facts = (known[columns].fillna(0).to_numpy()[needed].tolist(), models[needed], days[needed])
    graded = rows.get("solved", pd.Series(0, rows.index)).notna()
    priced = [
        pricer.columns(
            [Used(model, dict(zip(TOKEN_CLASSES, tokens, strict=True)))],
            None if pd.isna(day) else day,
            has_grade,
            one_request=turns == 1,
        )
        for tokens, model, day, has_grade, turns in zip(
            *facts, graded[needed], known.turns[needed], strict=True
        )
    ]
    for name, values in pd.DataFrame(priced, rows.index[needed]).items():
        rows[name] = rows[name].fillna(values) if name in rows else values


def _check_overlap(table: Table, tokens: pd.DataFrame) -> None:
    """OpenAI counts `cached_tokens` within `input_tokens`, and Anthropic counts them apart."""
    if "input_tokens" not in table or not (tokens.cache_read_tokens > 0).any():
        return
    whole, cached = (str(table.fields[key].name) for key in ("input_tokens", "cache_read_tokens"))
    within = tokens.cache_read_tokens.fillna(0) <= tokens.input_tokens
    if "uncached" in spelling(whole) or "input_tokens" in table.chosen or not within.all():
        return
    if "cached" in spelling(cached):
        raise InputError(
            f"{table.name}: does {whole!r} include {cached!r}? If so, give --column prompt_tokens={whole}. "
            f"If not, give --column input_tokens={whole}."
        )
    table.notes.append(
        f"{whole!r} was priced as if it left out {cached!r}, though it is never the smaller. "
        f"If it includes them, give --column prompt_tokens={whole}."
    )
