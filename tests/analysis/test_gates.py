import pytest

from tarebench.analysis import analyze
from tarebench.core.design import Design
from tarebench.core.errors import InputError
from tarebench.core.models import validate

WITHIN_5 = {"metric": "solve_rate_change", "bound": "value", "at_least": -0.05}
FLOOR = {"name": "floor", "voids": True, "require": [WITHIN_5]}
EARNS = {
    "name": "earns",
    "arm": "both",
    "control": "cut",
    "require": [
        {"metric": "cost_per_solved_ratio", "bound": "value", "at_most": 0.9},
        {"metric": "cost_per_solved_ratio", "at_most": 1},
    ],
}


def judged(table, *gates, **design):
    return analyze(table, design=Design(control="plain", gates=gates, **design))


@pytest.mark.parametrize(("lost", "status"), [(6, "pass"), (7, "fail")])
def test_an_arm_over_five_points_below_claims_nothing(rows, lost, status):
    table = rows(cut=0.5, other=0.5)
    table.loc[(table.arm == "cut") & (table.task < lost), "solved"] = 0
    summary = judged(table, FLOOR, margin=0.2)
    cut, other = summary.contrasts
    assert (cut.cost, cut.quality) == ("cheaper", "non_inferior")
    assert [gate.status for gate in summary.gates] == [status, "pass"]
    assert (cut.saves, other.saves) == (status == "pass", True)


@pytest.mark.parametrize(
    ("tasks", "factor", "status", "settled"),
    [
        (120, 0.7, "pass", True),
        (5, 0.5, "undecided", False),
        (120, 0.93, "fail", False),
        (120, 1.1, "fail", True),
    ],
)
def test_a_gate_needs_both_the_size_and_the_interval(rows, tasks, factor, status, settled):
    (gate,) = judged(rows(cut=1, both=factor, tasks=tasks), EARNS).gates
    assert (gate.status, gate.settled) == (status, settled)


def test_an_interval_that_a_gate_reads_is_paid_for(rows):
    summary = judged(rows(cut=1, both=1, tasks=8), EARNS)
    assert [contrast.alpha for contrast in summary.contrasts] == [0.05 / 3] * 3


def test_an_arm_that_never_acted_earns_no_cost_gate(rows):
    (gate,) = judged(rows(cut=1, both=0.5).assign(acted=0), EARNS).gates
    assert gate.status == "fail"


def test_a_misspelt_category_does_not_pass_a_gate(rows):
    summary = judged(rows(cut=0.5).assign(category="simple"), FLOOR | {"categories": ["simpel"]})
    assert (summary.gates[0].status, summary.contrasts[0].saves) == ("undecided", False)
    assert "'simpel'" in summary.warnings[0]


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"looks": [0.6, 0.3]}, "looks must rise"),
        ({"looks": [1]}, "less than 1"),
        ({"contrasts": [{"arm": "a", "control": "a"}]}, "two different arms"),
        ({"gates": [FLOOR | {"arm": "plain"}]}, "with itself"),
        ({"gates": [FLOOR | {"require": [WITHIN_5 | {"at_least": -5}]}]}, "write -0.05"),
        ({"gates": [FLOOR | {"require": [WITHIN_5 | {"at_most": 1}]}]}, "either at_least or at_most"),
    ],
)
def test_a_design_that_cannot_be_meant_is_refused(design, message):
    with pytest.raises(InputError, match=message):
        validate(Design, {"control": "plain"} | design, "analysis")
