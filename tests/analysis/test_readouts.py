import pandas as pd
import pytest

from tarebench.analysis import analyze
from tarebench.core.design import Design


def test_policies_pay_for_every_tier_that_they_try():
    # Per task: which tiers solve it, which look unfinished, and where the router sends it.
    tasks = {
        "easy": ("111", "000", 0),
        "hard": ("001", "110", 2),
        "sly": ("011", "000", 1),
        "lost": ("000", "111", 0),
    }
    rows = [
        {
            "task": task,
            "arm": arm,
            "cost_usd": 10**tier,
            "solved": int(solves[tier]),
            "looked_unfinished": int(looks[tier]),
            "routed_here": route == tier,
        }
        for task, (solves, looks, route) in tasks.items()
        for tier, arm in enumerate("smf")
    ]
    design = Design(control="f", tiers={"small": "s", "mid": "m", "frontier": "f"})
    assert {p.name: (p.solved, p.cost_usd) for p in analyze(pd.DataFrame(rows), design=design).policies} == {
        "always small": (1, 4),
        "always frontier": (3, 400),
        "the router": (3, 112),
        "escalate on visible failure": (2, 224),
        "best per task, in hindsight": (3, 112),
    }


@pytest.mark.parametrize(("both", "composes"), [(0.4, True), (0.5, False)])
def test_savings_that_overlap_are_told_from_savings_that_compose(both, composes):
    rows = [
        {
            "task": task,
            "arm": arm,
            "solved": True,
            "cost_usd": (1 + task) * factor * (1 + 0.02 * ((task * place) % 5)),
        }
        for task in range(1, 25)
        for place, (arm, factor) in enumerate({"none": 1, "r": 0.8, "o": 0.5, "ro": both}.items(), 1)
    ]
    design = Design(control="none", composition={"first": "r", "second": "o", "both": "ro"})
    found = analyze(pd.DataFrame(rows), design=design).composition
    assert found.predicted == pytest.approx(found.first * found.second) == pytest.approx(0.4, rel=0.05)
    assert (found.interaction.low < 1 < found.interaction.high) == composes
