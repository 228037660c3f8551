"""The simulated agent solves a sound task, whatever its reference holds."""

import pytest

from tests.support.mined import awkward_suite


@pytest.mark.slow
def test_the_simulated_agent_solves_a_mined_task_with_an_awkward_reference(run, tmp_path):
    result = run(f"suite.path={awkward_suite(tmp_path)}", "provider.solve_chance=1", "repeats=1")
    assert result.code == 0, result.err
    assert {(outcome.ending, outcome.solved) for outcome in result.outcomes} == {("finished", True)}
