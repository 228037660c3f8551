"""A table with a row per trial: the usual names of its columns, and what its statuses mean."""

import math
import re

import pandas as pd

from tarebench.core.endings import Ending, blames_arm
from tarebench.core.prices import TOKEN_CLASSES
from tarebench.core.text import count
from tarebench.importers.cells import Table, flag
from tarebench.importers.logs import names_provider
from tarebench.importers.pricing import Pricer
from tarebench.importers.records import KEY
from tarebench.importers.table_tokens import price, split_tokens
from tarebench.importers.tables import Aliases, spelling

_FIGURES: Aliases = {
    "cost_usd": [
        "cost total_cost total_cost_usd cost_dollars instance_cost usd dollars spend spend_usd",
        "accumulated_cost metrics.accumulated_cost model_stats.instance_cost info.model_stats.instance_cost",
        " ".join(
            f"{within}.{name}"
            for within in ("usage", "metrics", "stats", "result", "agent_result")
            for name in ("cost", "cost_usd", "total_cost", "total_cost_usd")
        ),
    ],
    "cost_low_usd": [],
    "cost_high_usd": [],
    "turns": ["num_turns n_turns", "steps", "api_calls", "model_stats.api_calls info.model_stats.api_calls"],
    "seconds": ["duration_s duration_seconds", "wall_seconds", "elapsed_s"],
    "latency_s": [],
    "rate_limit_errors": [],
    **{f"{kind}_usd": [f"cost_usd.{kind}"] for kind in TOKEN_CLASSES},
}
_TOKENS: Aliases = {
    "input_tokens": ["tokens_in usage.input_tokens uncached_input_tokens", "usage.input tokens.input"],
    "prompt_tokens": ["usage.prompt_tokens n_input_tokens"],
    "output_tokens": [
        "completion_tokens tokens_out n_output_tokens usage.output_tokens usage.completion_tokens",
        "usage.output tokens.output metrics.accumulated_token_usage.completion_tokens",
    ],
    "cache_read_tokens": [
        "cache_read_input_tokens usage.cache_read_input_tokens input_tokens_cache_read cache_read",
        "cached_tokens cached_input_tokens n_cache_tokens usage.prompt_tokens_details.cached_tokens "
        "usage.input_tokens_details.cached_tokens",
        "usage.cache_read usage.cache_read_tokens tokens.cache_read",
        "usage.cached usage.cached_tokens usage.cached_input_tokens tokens.cached",
    ],
    "cache_write_tokens": [
        "cache_creation_input_tokens usage.cache_creation_input_tokens cache_creation_tokens "
        "input_tokens_cache_write cache_write",
        "usage.cache_write usage.cache_write_tokens usage.cache_creation_tokens tokens.cache_write",
    ],
    **{
        f"cache_write_{lifetime}_tokens": [
            f"ephemeral_{lifetime}_input_tokens usage.cache_creation.ephemeral_{lifetime}_input_tokens",
            f"usage.cache_write_{lifetime} tokens.cache_write_{lifetime}",
        ]
        for lifetime in ("5m", "1h")
    },
}
ALIASES: Aliases = {
    "task": [
        "instance_id task_id case_id sample_id problem_id",
        "task_name instance case problem",
        KEY,
        "id",
    ],
    "arm": ["arm_name variant condition treatment", "tier config group", "agent system"],
    "solved": [
        "resolved passed pass success correct is_solved is_resolved is_correct",
        "reward score",
        "report.resolved",
        "test_result.report.resolved test_result.resolved result.resolved",
    ],
    "status": ["outcome", "result verdict grade"],
    "ending": ["failure_class", "exit_status", "info.exit_status"],
    "error": ["exception_type", "exception error_type error.type"],
    "repeat": ["rep epoch repetition replicate", "trial", "attempt", "run", "seed"],
    "category": ["difficulty", "label"],
    "model": ["model_name model_id model_name_or_path", "metadata.llm_config.model metadata.llm.model"],
    "cache_ttl": [],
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
FAULTS = {ending.value for ending in Ending if ending.is_fault} | {
    *("infra", "infra_error", "infra_failure", "infrastructure_error", "infrastructure_failure"),
    *("grader_error", "grading_error", "harness_error", "env_error", "environment_error", "setup_error"),
    *("api_error", "provider_error", "rate_limited", "cancelled", "canceled", "skipped", "ungraded"),
}


def has_grades(table: Table) -> bool:
    """Whether it surely has. A status of `success` or `timeout` may only say how the run went."""
    if "solved" in table:
        return "solved" not in table.lacking
    return any(word in _VERDICTS or flag(word) in (0, 1) for word in table.words("status").unique())


def has_costs(table: Table) -> bool:
    return "cost_usd" in table or "output_tokens" in table


def trials(table: Table, pricer: Pricer, graded: bool = True) -> pd.DataFrame:
    """The columns that `analyze` reads, with `arm` and `repeat` only if the table has them.

    Unless it is `graded`, the grades come from another file, and there is no `solved`.
    """
    table.require("task")
    retried = _retried(table)
    rows = pd.DataFrame({key: table.labels(key) for key in ("task", "arm", "repeat") if key in table})
    for key in rows.columns:
        table.refuse(key, rows[key] == "", f"but every row needs its {key}.")
    if "repeat" in rows:
        rows["repeat"] = rows["repeat"].str.replace(r"^0*(\d+?)([.,]0+)?$", r"\1", regex=True)
    if graded:
        rows["solved"], rows["ending"] = _grades(table)
    else:
        said = table.words("ending").where(lambda words: words != "", table.words("status"))
        rows["ending"] = said.where(said.map(_SHORT.fullmatch).notna(), "other")
    rows["ending"] = rows.ending.mask(_provider_failed(table, rows), "provider_error")
    rows["category"] = _categories(table, rows.task)
    for key in (*_FIGURES, *_TOKENS, "acted", "reworked", "warm_start"):
        if key in table:
            yes_or_no = key not in _FIGURES and key not in _TOKENS and _all_flags(table, key)
            rows[key] = table.flags(key) if yes_or_no else table.numbers(key, whole=key in _TOKENS)
            table.refuse(key, rows[key] < 0, "which is negative.")
    split_tokens(table, rows)
    price(table, rows, pricer)
    _doubt_costs(table, rows, retried)
    return rows.assign(place=[f"{table.name}, {table.unit} {number}" for number in table.index])


def _retried(table: Table) -> "pd.Series[bool]":
    """OpenHands keeps one attempt at each task, with that attempt's cost. Its `attempt` is no repeat."""
    names = {key: spelling(str(column.name)) for key, column in table.fields.items()}
    if (names.get("repeat"), names.get("cost_usd")) != ("attempt", spelling("metrics.accumulated_cost")):
        return pd.Series(False, table.index)
    if "repeat" in table.chosen or table.labels("task").duplicated().any():
        return pd.Series(False, table.index)
    retried = table.numbers("repeat") > 1
    del table.fields["repeat"]
    return retried


def _provider_failed(table: Table, rows: pd.DataFrame) -> "pd.Series[bool]":
    """The rows that are not solved, and name a provider's error. Its text is never kept."""
    named = pd.Series(False, table.index)
    for texts in (table.labels(key) for key in ("error", "ending", "status") if key in table):
        named |= texts.isin(list(filter(names_provider, texts.unique())))
    unsaid = ~rows.ending.isin([word for word in rows.ending.unique() if word in FAULTS or blames_arm(word)])
    return named & unsaid & (rows.get("solved", 0) != 1)


def _doubt_costs(table: Table, rows: pd.DataFrame, retried: "pd.Series[bool]") -> None:
    if "cost_usd" not in rows:
        return
    worked = (rows.reindex(columns=[*_TOKENS, "turns"]) > 0).any(axis=1)
    rows["cost_usd"] = table.without_zeros(rows.cost_usd, worked)
    if retried.any():
        rows["cost_low_usd"], rows["cost_usd"] = rows.cost_usd.where(retried), rows.cost_usd.mask(retried)
        table.notes.append(
            f"{table.name} holds only the last attempt at {count(int(retried.sum()), 'task')}, "
            "so their whole cost is unknown."
        )


def _all_flags(table: Table, key: str) -> bool:
    return not any(word and math.isnan(flag(word)) for word in table.words(key).unique())


def _grades(table: Table) -> "tuple[pd.Series[float], pd.Series[str]]":
    key = "status" if "status" in table and "solved" not in table else "solved"
    table.require(key)
    words, status, ending = table.words(key), table.words("status"), table.words("ending")
    solved = words.map({w: (_VERDICTS | _IMPLIED).get(w, flag(w)) for w in words.unique()}).astype(float)
    table.refuse(
        key,
        solved.isna() & ~words.isin({"", "error", *FAULTS, *filter(blames_arm, words.unique())}),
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
        ending = ending.mask(said.isin(FAULTS) | ((ending == "") & said.isin(kinds)), said)
        # Even among free text, a status that names the provider or the tool says why there is no grade.
        blaming = [word for word in others if _SHORT.fullmatch(word) and blames_arm(word)]
        ending = ending.mask(solved.isna() & said.isin(blaming) & ~ending.isin(FAULTS), said)
    return solved.mask(ending.isin(FAULTS)), ending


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
