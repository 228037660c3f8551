import pytest

from tarebench.analysis import summarize
from tarebench.core.ladder import RUNGS, reaches
from tarebench.core.lock import Registration


@pytest.mark.parametrize(
    ("change", "rung", "registered"),
    [
        ({}, "E", True),
        ({"locked": False}, "D", False),
        ({"locked_margin": 0.05}, "D", False),
        ({"margin": 0.05, "locked_margin": 0.05}, "D", True),
        ({"blocks": 19}, "D", True),
        ({"real": False}, "C", True),
        ({"announced": True}, "simulated", False),
    ],
)
def test_rung_e_needs_a_whole_registered_run_that_holds_quality(writer, change, rung, registered):
    made = writer(tasks=20, real=change.get("real", True), margin=change.get("margin", 0.4))
    made.fill(made.blocks[: change.get("blocks")])
    made.call(made.blocks[0][0], output=0, simulated=change.get("announced", False))
    if change.get("locked", True):
        design = {"control": "plain", "margin": change.get("locked_margin", 0.4)}
        claim = Registration(file="test.yaml", seal="", commit="", design=design)
        made.run.save(made.run.manifest.model_copy(update={"registration": claim}))
    summary = summarize(made.run)
    assert (summary.evidence, summary.registered) == (rung, registered)
    assert ("Exploratory" in summary.verdict) == (not registered and rung != "simulated")


def test_simulated_and_unverified_figures_carry_no_lettered_claim():
    assert [rung for rung in RUNGS if reaches(rung, "A")] == list("ABCDE")
