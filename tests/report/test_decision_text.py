"""What the opening says where the solve rate has changed, or only some tasks are covered."""

import numpy as np
import pandas as pd
import pytest

from tarebench.analysis import analyze
from tarebench.core.design import Design
from tarebench.report.benchmark import document


def report(cost, solved, control_solved=0.65, tasks=120, repeats=1, **design):
    rng, rows = np.random.default_rng(3), np.arange(tasks * repeats)
    ease, labels = rng.random(len(rows)), {"task": rows // repeats, "repeat": rows % repeats}
    arms = [
        pd.DataFrame(labels).assign(
            arm=arm, solved=ease < rate, cost_usd=usd * rng.lognormal(0, 0.2, len(rows))
        )
        for arm, usd, rate in (("plain", 1, control_solved), ("new", cost, solved))
    ]
    return document(analyze(pd.concat(arms), design=Design(control="plain", **design)), full=False)


@pytest.mark.parametrize(
    ("cost", "solved", "said"), [(1.3, 0.85, "solves more"), (0.92, 0.6, "solves fewer")]
)
def test_a_change_in_solve_rate_is_said_though_the_cost_is_open(cost, solved, said):
    found = report(cost, solved)
    [line] = found.opening.what_to_do
    assert line.startswith("Can't tell yet") and said in line
    assert found.find("contrasts")[0].rows[0][1].endswith(f"cost unclear, {said}")


def test_no_run_is_sized_for_a_rejection_that_an_arm_which_solves_more_cannot_get():
    [line] = report(1.37, 0.85).opening.what_next
    assert "would probably not decide" in line


def test_a_run_sized_from_no_change_says_what_it_would_buy():
    [line] = report(1, 0.65, tasks=20).opening.what_next
    assert "would only rule out a saving of 5%" in line


def test_rows_with_costs_alone_put_a_saving_down_to_cheaper_trials():
    assert "Cheaper trials saved" in report(0.5, 0.65, tasks=20).opening.why[0]


def test_a_control_that_solved_nothing_is_named():
    assert "than plain, which solved nothing" in report(1, 0.6, 0, tasks=30).opening.what_to_do[0]


def test_a_decision_that_rests_on_fixed_tasks_says_so():
    lines = report(0.6, 0.65, tasks=12, repeats=10, fixed_tasks=True).opening.what_to_do
    assert lines[0].startswith("Adopt new") and "holds for these 12 tasks" in lines[1]
