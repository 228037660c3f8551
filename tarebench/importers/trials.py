"""A table with a row per trial: the usual names of its columns, and what its statuses mean."""

import math
import re

import pandas as pd

from tarebench.core.endings import Ending, blames_arm
from tarebench.core.errors import InputError
from tarebench.core.prices import TOKEN_CLASSES
from tarebench.core.text import count
from tarebench.importers.cells import Table, flag
from tarebench.importers.pricing import Pricer, Used
from tarebench.importers.tables import Aliases, spelling

_FIGURES: Aliases = {
    "cost_usd": ["cost total_cost total_cost_usd cost_dollars instance_cost usd dollars spend spend_usd"],
    "cost_low_usd": [],
    "cost_high_usd": [],
    "turns": ["num_turns n_turns", "steps", "api_calls"],
    "seconds": ["duration_s duration_seconds", "wall_seconds", "elapsed_s"],
    "latency_s": [],
    "rate_limit_errors": [],
    **{f"{kind}_usd": [] for kind in TOKEN_CLASSES},
}
_TOKENS: Aliases = {
    "input_tokens": ["tokens_in usage.input_tokens uncached_input_tokens"],
    "prompt_tokens": ["usage.prompt_tokens n_input_tokens"],
    "output_tokens": [
        "completion_tokens tokens_out n_output_tokens usage.output_tokens usage.completion_tokens"
    ],
    "cache_read_tokens": [
        "cache_read_input_tokens usage.cache_read_input_tokens input_tokens_cache_read cache_read",
        "cached_tokens cached_input_tokens n_cache_tokens usage.prompt_tokens_details.cached_tokens "
        "usage.input_tokens_details.cached_tokens",
    ],
    "cache_write_tokens": [
        "cache_creation_input_tokens usage.cache_creation_input_tokens cache_creation_tokens "
        "input_tokens_cache_write cache_write"
    ],
    "cache_write_5m_tokens": ["ephemeral_5m_input_tokens usage.cache_creation.ephemeral_5m_input_tokens"],
    "cache_write_1h_tokens": ["ephemeral_1h_input_tokens usage.cache_creation.ephemeral_1h_input_tokens"],
}
ALIASES: Aliases = {
    "task": ["instance_id task_id case_id sample_id problem_id", "task_name instance case problem", "id"],
    "arm": ["arm_name variant condition treatment", "tier config group", "agent system"],
    "solved": ["resolved passed pass success correct is_solved is_resolved is_correct", "reward score"],
    "status": ["outcome", "result verdict grade"],
    "ending": ["failure_class", "exit_status"],
    "repeat": ["rep epoch repetition replicate", "trial", "attempt", "run", "seed"],
    "category": ["difficulty", "label"],
    "model": ["model_name model_id model_name_or_path"],
    "date": ["day", "started_at", "timestamp", "created_at"],
    "acted": [],
    "reworked": [],
    "warm_start": [],
    **_FIGURES,
    **_TOKENS,
}

_MAX_ENDINGS = 20
# Endings and categories are printed and published. Anything longer may be a prompt, an answer or a key.
_SHORT = re.compile(r"(?=.{0,40}$)(?:[^\s_]*[\s_]){0,4}[^\s_]*")
_VERDICTS = dict.fromkeys(["solved", "resolved", "passed", "pass", "correct"], 1.0) | dict.fromkeys(
    ["unsolved", "not_solved", "unresolved", "not_resolved", "failed", "fail", "incorrect"], 0.0
)
# Beside a grade, these say how the run went. Alone, they are the grade.
_IMPLIED = {"success": 1.0, "succeeded": 1.0} | dict.fromkeys(
    ["failure", "timeout", "timed_out", "gave_up", "no_patch"]
    + [ending.value for ending in Ending if not ending.is_fault and ending != Ending.FINISHED],
    0.0,
)
_FAULTS = {ending.value for ending in Ending if ending.is_fault} | {
    *("infra", "infra_error", "infra_failure", "infrastructure_error", "infrastructure_failure"),
    *("grader_error", "grading_error", "harness_error", "env_error", "environment_error", "setup_error"),
    *("api_error", "provider_error", "rate_limited", "cancelled", "canceled", "skipped", "ungraded"),
}


def trials(table: Table, pricer: Pricer) -> pd.DataFrame:
    """The columns that `analyze` reads, with `arm` and `repeat` only if the table has them."""
    table.require("task")
    rows = pd.DataFrame({key: table.labels(key) for key in ("task", "arm", "repeat") if key in table})
    for key in rows.columns:
        table.refuse(key, rows[key] == "", f"but every row needs its {key}.")
    if "repeat" in rows:
        rows["repeat"] = rows["repeat"].str.replace(r"^0*(\d+?)([.,]0+)?$", r"\1", regex=True)
    rows["solved"], rows["ending"] = _grades(table)
    rows["category"] = _categories(table, rows.task)
    for key in (*_FIGURES, *_TOKENS, "acted", "reworked", "warm_start"):
        if key in table:
            yes_or_no = key not in _FIGURES and key not in _TOKENS and _all_flags(table, key)
            rows[key] = table.flags(key) if yes_or_no else table.numbers(key, whole=key in _TOKENS)
            table.refuse(key, rows[key] < 0, "which is negative.")
    _split_tokens(table, rows)
    _price(table, rows, pricer)
    return rows.assign(place=[f"{table.name}, {table.unit} {number}" for number in table.index])


def _all_flags(table: Table, key: str) -> bool:
    return not any(word and math.isnan(flag(word)) for word in table.words(key).unique())


def _grades(table: Table) -> "tuple[pd.Series[float], pd.Series[str]]":
    key = "status" if "status" in table and "solved" not in table else "solved"
    table.require(key)
    words, status, ending = table.words(key), table.words("status"), table.words("ending")
    solved = words.map({w: (_VERDICTS | _IMPLIED).get(w, flag(w)) for w in words.unique()}).astype(float)
    table.refuse(
        key,
        solved.isna() & ~words.isin({"", "error", *_FAULTS, *filter(blames_arm, words.unique())}),
        "which is no grade. Use true or false, solved or failed, or infra_error; "
        "or name the grade's column with --column solved=COLUMN.",
    )
    table.refuse(
        "status",
        (status.map(_VERDICTS).astype(float) - solved).abs() == 1,
        "but the row's grade says the opposite. Correct it, or ignore the status with --column status=",
    )
    if errors := int((words == "error").sum()):
        table.notes.append(
            f"'error' was read as no grade in {count(errors, 'row')}. If the agent was at fault, write "
            "'failed': leaving out its failures flatters an arm."
        )
    if key == "status" and words.isin(["success", "succeeded"]).any():
        table.notes.append("The status 'success' was read as solved. If it only means 'ran', name the grade.")
    if (blank := int((words == "").sum())) and not (solved == 0).any():
        table.notes.append(
            f"{table.name}: no row is marked unsolved, and {count(blank, 'row')} with an empty grade left "
            "the comparison. If empty means unsolved, write false: leaving out failures flatters an arm."
        )
    ending = ending.where(ending.isin([word for word in ending.unique() if _SHORT.fullmatch(word)]), "other")
    for said in (status, words):
        others = [word for word in said.unique() if word not in _VERDICTS and flag(word) not in (0, 1)]
        # A column with many values is free text, such as the agent's answer, and no kind of ending.
        kinds = others if len(others) <= _MAX_ENDINGS and all(map(_SHORT.fullmatch, others)) else []
        ending = ending.mask(said.isin(_FAULTS) | ((ending == "") & said.isin(kinds)), said)
        # Even among free text, a status that names the provider or the tool says why there is no grade.
        blaming = [word for word in others if _SHORT.fullmatch(word) and blames_arm(word)]
        ending = ending.mask(solved.isna() & said.isin(blaming) & ~ending.isin(_FAULTS), said)
    return solved.mask(ending.isin(_FAULTS)), ending


def _categories(table: Table, tasks: "pd.Series[str]") -> "pd.Series[str]":
    labels = table.labels("category").where(table.words("category") != "", "")
    if "category" in table and spelling(name := str(table.fields["category"].name)) != "category":
        if "category" not in table.chosen and not all(map(_SHORT.fullmatch, labels.unique())):
            table.notes.append(f"The column {name!r} holds long text, so it is not used as a category.")
            return labels.str[:0]
        named = labels != ""
        if (labels[named].str.casefold().groupby(tasks[named]).nunique() > 1).any():
            table.notes.append(f"The column {name!r} varies within a task, so it is not used as a category.")
            return labels.str[:0]
    return labels


def _split_tokens(table: Table, rows: pd.DataFrame) -> None:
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


def _price(table: Table, rows: pd.DataFrame, pricer: Pricer) -> None:
    columns = [f"{kind}_tokens" for kind in TOKEN_CLASSES]
    known = rows.reindex(columns=[*columns, "cost_usd", "turns"])
    needed = known.cost_usd.isna() & known.input_tokens.notna() & known.output_tokens.notna()
    if "cost_usd" not in table and (unread := [name for name in table.header if "cost" in name.casefold()]):
        table.notes.append(
            f"{unread[0]!r} was not read as the cost. If it is, give --column cost_usd=COLUMN."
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
    if "cache_write_1h_tokens" not in table and (known.cache_write_5m_tokens[needed] > 0).any():
        table.notes.append("Cache writes were priced as 5-minute ones, since no column counts 1-hour ones.")
    days = pd.Series(None, rows.index, dtype=object)
    if "date" in table and not pricer.day:
        days = table.dates("date").dt.date.astype(object).where(lambda day: day.notna(), None)
    facts = (known[columns].fillna(0).to_numpy()[needed].tolist(), models[needed], days[needed])
    priced = [
        pricer.columns(
            [Used(model, dict(zip(TOKEN_CLASSES, tokens, strict=True)))],
            None if pd.isna(day) else day,
            graded,
            one_request=turns == 1,
        )
        for tokens, model, day, graded, turns in zip(
            *facts, rows.solved.notna()[needed], known.turns[needed], strict=True
        )
    ]
    for name, values in pd.DataFrame(priced, rows.index[needed]).items():
        rows[name] = rows[name].fillna(values) if name in rows else values


def _check_overlap(table: Table, tokens: pd.DataFrame) -> None:
    """OpenAI counts `cached_tokens` within `input_tokens`, and Anthropic counts them apart."""
    if "input_tokens" not in table or not (tokens.cache_read_tokens > 0).any():
        return
    whole, cached = (str(table.fields[key].name) for key in ("input_tokens", "cache_read_tokens"))
    unclear = "cached" in spelling(cached) and "uncached" not in spelling(whole)
    if (
        unclear
        and "input_tokens" not in table.chosen
        and not (tokens.cache_read_tokens > tokens.input_tokens).any()
    ):
        raise InputError(
            f"{table.name}: does {whole!r} include {cached!r}? If so, give --column prompt_tokens={whole}. "
            f"If not, give --column input_tokens={whole}."
        )
