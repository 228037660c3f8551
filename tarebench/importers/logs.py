"""The types that the readers of other tools' logs share."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Annotated, Any

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from tarebench.core.endings import blames_arm
from tarebench.core.errors import InputError, suggest
from tarebench.core.text import count
from tarebench.importers.pricing import Pricer, Used

Amount = Annotated[float, Field(ge=0, lt=1e15)]
Moment = Annotated[datetime, Field(gt=datetime(2000, 1, 1, tzinfo=UTC), lt=datetime(3000, 1, 1, tzinfo=UTC))]

# An exception's name leads its text, or follows a wrapper's: "RetryError[<Future raised RateLimitError>]".
_EXCEPTIONS = re.compile(r"(?:^(?:\w+\.)*|\braised |\blitellm\.)(\w+)(?=$|[(:>\[])")


def names_provider(error: str) -> bool:
    """Whether an exception's name or text is that of a provider's error, and not a tool's or the agent's."""
    names = _EXCEPTIONS.findall(error[:300])
    return any(blames_arm(name) and not name.lower().startswith(("tool", "proxy")) for name in names)


def check_version(where: object, tool: str, stated: object, known: Sequence[int]) -> None:
    """A later format may keep a name and change its meaning. Early files state no version."""
    if stated is not None and stated not in known:
        raise InputError(
            f"{where} is in version {stated!r:.20} of {tool}'s format, and tarebench reads up to version "
            f"{max(known)}. Upgrade tarebench, or export the results as a table."
        )


class Foreign(BaseModel):
    """The part of another tool's record that we read. Its other keys are that tool's business."""

    model_config = ConfigDict(extra="ignore", defer_build=True, protected_namespaces=())


@dataclass
class Reading:
    """The user's choices for one source, and what the user should hear about it."""

    name: str
    pricer: Pricer
    score: str | None = None
    stated_costs: bool = True
    notes: list[str] = field(default_factory=list)

    def costs(
        self, used: Sequence[Used], day: date | None, graded: bool, partial: bool = False
    ) -> dict[str, float]:
        """A trial's tokens and dollars. What a `partial` record adds up to is only the least that it cost."""
        if not self.stated_costs:
            partial = partial or any(part.cost_usd and not any(part.tokens.values()) for part in used)
            used = [part._replace(cost_usd=None) for part in used]
        row = self.pricer.columns(used, day, graded)
        if not (partial and row):
            return row
        self.notes.append(f"{self.name} records only part of some trials' usage, so their cost is unknown.")
        return {"cost_low_usd": row.get("cost_usd", row.get("cost_low_usd", 0.0))}

    def grades(self, scores: Sequence[Mapping[str, Any]], usual: str = "") -> list[float | None]:
        """Of each trial's named scores, the one that is its grade. Only full marks count as solved."""
        names = sorted({name for found in scores for name in found})
        chosen = self.score or (usual if usual in names or not names else names[0])
        if self.score and chosen not in names:
            raise InputError(f"{self.name} has no score {chosen!r}. {suggest(chosen, names)}")
        if len(names) > 1 and chosen not in (self.score, usual):
            raise InputError(
                f"{self.name} has several scores: {', '.join(names[:20])}. "
                f"Choose the grade, as in --column solved={chosen}."
            )
        values = [found.get(chosen) for found in scores]
        values = [None if value != value else value for value in values]
        for value in values:
            if value is not None and not (isinstance(value, int | float) and 0 <= value <= 1):
                raise InputError(f"{self.name}: the score {chosen!r} is {value!r:.40}, not from 0 to 1.")
        if partial := sum(value not in (None, 0, 1) for value in values):
            self.notes.append(
                f"{self.name}: partial credit counts as unsolved, in {count(partial, 'trial')}."
            )
        return [None if value is None else float(value == 1) for value in values]

    def frame(self, rows: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
        if not rows:
            raise InputError(f"{self.name} holds no results.")
        frame = pd.DataFrame(rows).astype({"solved": float})
        return frame if "place" in frame else frame.assign(place=self.name)
