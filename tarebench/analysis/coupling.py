"""What the arms of a coupled run shared with the control, and where that may have biased them."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from tarebench.analysis.summary import Coupled, CoupledArm
from tarebench.analysis.table import pair
from tarebench.analysis.trial_rows import TrialRows
from tarebench.core.text import count

MANY_APART = 0.1
"""From this share of an arm's trials, those that could not repeat the control are worth a warning."""


def describe(trial_rows: TrialRows, table: pd.DataFrame, arms: list[str]) -> Coupled:
    """`table` has the tidy rows that were analysed, and `arms` begins with the control."""
    rows = pair(table, arms)[0].first
    blocks = list(zip(rows.task, map(int, rows["repeat"]), strict=True))

    def of(arm: str) -> CoupledArm:
        found = [
            (task, each) for task, repeat in blocks if (each := trial_rows.couplings.get((task, arm, repeat)))
        ]
        forks = [(task, each.shared_calls) for task, each in found if each.status == "forked"]
        return CoupledArm(
            shared=sum(each.status == "shared" for _, each in found),
            forked=len(forks),
            forked_tasks=len({task for task, _ in forks}),
            forked_at_once=sum(not calls for _, calls in forks),
            apart=dict(sorted(Counter(str(each.reason) for _, each in found if each.reason).items())),
        )

    return Coupled(
        shared_usd=trial_rows.shared_usd,
        warming_usd=trial_rows.warming_usd,
        not_spent_usd=trial_rows.shared_usd - trial_rows.warming_usd,
        arms={arm: of(arm) for arm in arms[1:]},
    )


def warnings(coupled: Coupled, trial_rows: TrialRows) -> Iterator[str]:
    for name, arm in coupled.arms.items():
        differed, followed = arm.apart.get("state_differs", 0), arm.shared + arm.forked
        if followed and differed >= MANY_APART * (followed + differed):
            yield (
                f"In {differed:,} of {count(followed + differed, 'trial')}, {name} could not repeat the "
                "control's commands, and began again. Short runs are easier to repeat, so it may look "
                "cheaper than it is. Confirm a saving with coupled=false."
            )
        if misled := sum(
            each.missing_paths > 0 for key, each in trial_rows.couplings.items() if key[1] == name
        ):
            yield (
                f"In {count(misled, 'trial')}, the model of {name} named a temporary path that only the "
                "control had. A command that used it would fail, so the arm may look dearer or worse than it "
                "is. Check a poor result with coupled=false."
            )
        if failed := trial_rows.unwarmed[name]:
            yield (
                f"{count(failed, 'call')} to warm the cache of {name} failed. It may have paid to write what "
                "it would have read alone, and so look dearer than it is."
            )
