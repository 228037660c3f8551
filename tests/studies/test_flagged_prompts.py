import pytest

from tests.support.mined import add_task, commit


@pytest.mark.slow
def test_a_paid_run_warns_of_flagged_prompts_before_it_spends(run, upstream, tmp_path):
    repository, suite = tmp_path / "repository", tmp_path / "suite"
    commit(repository, {"a.py": "a = 0\n"})
    commit(repository, {"a.py": "a = 1\n", "test_a.py": "def test_a(): ...\n"})
    for name in ("doubtful", "sound"):
        add_task(suite, repository, name, fail_to_pass=["test_a.py::test_a"])
    with (suite / "doubtful" / "task.yaml").open("a") as file:
        file.write("prompt_flags: [thin]\n")
    result = run(*upstream.paid, f"suite.path={suite}", "budget_usd=0.0001")
    assert "may be unfair in 1 of 2 tasks.\n  thin (says too little to work from): doubtful\n" in result.err
    assert not upstream.seen
