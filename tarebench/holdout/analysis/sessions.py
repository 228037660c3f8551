"""The tidy table of sessions: a row for each, in order of assignment, whether or not it has ended.

Only the first three columns are required. None, or a missing key, means "not recorded".

| Column | Type | Meaning |
|---|---|---|
| `arm` | str | `treated` or `holdout` |
| `cost_usd` | float | The known cost so far of every call made on its behalf, not capped |
| `holdout_rate` | float | Its chance of being held out, when it was assigned. 0 or 1: not randomised |
| `started_at` | datetime or ISO text | When it was assigned |
| `model`, `client` | str | Versions, fixed at its first request, as the client sent them |
| `project` | str | A label that is the same for all of a project's sessions, such as a keyed hash |
| `treatment` | str | What the treated arm was given at the time. Held-out sessions carry it too |
| `turns`, `tasks` | int | The agent's own requests; the user's prompts |
| `rework` | int | Tasks or subagent tasks that were done again |
| `subagent_tasks`, `subagent_tokens` | int | Completed subagent tasks; all subagents' tokens |
| `actions` | int | How often the treatment changed something. None if that cannot be seen |
| `ending` | str | A short word, such as `finished`, `error` or `interrupted` |
| `open` | bool | It may still be running, so its cost may still grow |
| `unpriced` | bool | Some call's cost is unknown: a model without a price, or lost usage |
| `upper_usd` | float | The most that an unpriced session can have cost. None if nothing bounds it |
| `notional` | bool | Paid by subscription, so the dollars are list prices and no bill |
| `simulated` | bool | The simulated provider answered |
| `real` | bool | The upstream was a known provider's address. Otherwise the evidence is `unverified` |
| `before_cap` | bool | It began before its store chose the cap, so it is not analysed |
"""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

LABELS = ("model", "client", "project", "treatment", "ending")
COUNTS = ("turns", "tasks", "rework", "subagent_tasks", "subagent_tokens", "actions")
FLAGS = ("open", "unpriced", "notional", "simulated", "real", "before_cap")
COLUMNS = ("arm", "cost_usd", "holdout_rate", "started_at", "upper_usd", *LABELS, *COUNTS, *FLAGS)


def tidy(sessions: Iterable[Mapping[str, Any]] | pd.DataFrame) -> pd.DataFrame:
    """Every column, in its type. A session with no cost at all is unpriced."""
    given = sessions if isinstance(sessions, pd.DataFrame) else pd.DataFrame(list(sessions))
    frame = given.reindex(columns=COLUMNS).reset_index(drop=True)
    for name in ("cost_usd", "holdout_rate", "upper_usd", *COUNTS):
        frame[name] = frame[name].astype(float)
    for name in ("arm", *LABELS):
        frame[name] = frame[name].astype(object).fillna("")
    for name in FLAGS:
        frame[name] = frame[name].astype(float) > 0
    frame["started_at"] = pd.to_datetime(frame["started_at"], format="ISO8601", utc=True)
    frame["unpriced"] |= frame["cost_usd"].isna()
    frame["cost_usd"] = frame["cost_usd"].fillna(0.0)
    return frame
