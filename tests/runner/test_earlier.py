"""A run or a lock against later defaults, settings and prices."""

import json
import shutil
from datetime import date
from pathlib import Path
from typing import Annotated

import pytest

from tarebench.config import compose
from tarebench.core.defaults import Formerly
from tarebench.core.experiment import Limits
from tarebench.core.installed import shipped
from tarebench.core.kinds import Kinds
from tarebench.interventions.truncate import Truncate
from tarebench.prereg import locks
from tarebench.setup.benchmark import BenchmarkSetup
from tarebench.store import Run
from tests.support.published import LOCK, commit, replace, write_experiment
from tests.support.upstream import error

MINE = ("+experiment=mine", "sandbox=local", "budget_usd=5")
FOLDER = Path("runs/mine")


class LaterTruncate(Truncate):
    head: int = 77
    by_line: Annotated[bool, Formerly(False)] = True
    width: int = 80


@pytest.fixture
def upgrade(monkeypatch):
    """Installs a release in which `truncate` has another default and two new settings."""
    model = Kinds.model

    def later(self, kind, where=""):
        return LaterTruncate if kind == "truncate" else model(self, kind, where)

    return lambda: monkeypatch.setattr(Kinds, "model", later)


@pytest.fixture
def stopped(cli, upstream):
    """A registered run that the provider stopped at its first call."""
    write_experiment(upstream.url)
    cli("register", *MINE)
    commit("conf")
    upstream.script[:] = [error(401, "authentication_error")]
    assert cli("run", *MINE, "workers=1").code == 1


@pytest.mark.slow
def test_a_run_and_its_lock_keep_their_settings_in_a_later_release(cli, stopped, upgrade):
    (was,) = Run(FOLDER).manifest.experiment.arms["cut"].interventions
    upgrade()
    assert "already registers" in cli("register", *MINE).out
    for setting in ("head: 77", "by_line: true", "width: 81"):
        stated = f"arms.cut.interventions=[{{kind: truncate, {setting}}}]"
        for command in ("run", "register"):
            assert f"interventions.0.{setting.partition(':')[0]}: was" in cli(command, *MINE, stated).err
    result = cli("run", *MINE, "--json")
    assert result.code == 0 and json.loads(result.out)["registered"] and "Keeping head" in result.err
    assert Run(FOLDER).manifest.experiment.arms["cut"].interventions == (
        was | {"by_line": False, "width": 80},
    )
    assert cli("publish", FOLDER).code == 0 and "1 registered run" in cli("verify").out
    assert cli("verify").code == 0
    assert "head: was" in cli("register", *MINE, "--amend", "Today's defaults").out


@pytest.mark.slow
def test_taking_a_list_away_is_a_change_and_no_default(cli, stopped):
    replace("conf/experiment/mine.yaml", "{interventions: [{kind: truncate}]}", "{}")
    assert "arms.cut.interventions: was" in cli("run", *MINE).err


def test_limits_are_kept_where_no_file_states_them(cli):
    config = compose(["+experiment=quickstart"]).model_copy(update={"limits": Limits(steps=9)})
    earlier = {"limits": {"steps": 5, "seconds": 60.0, "cost_usd": 0.5}}
    assert BenchmarkSetup.of(config, earlier).experiment.limits == Limits(steps=9, seconds=60, cost_usd=0.5)


@pytest.mark.slow
def test_a_registered_run_changes_its_retries_by_an_amendment(cli, stopped):
    refused = cli("run", *MINE, "retries=5")
    assert refused.code == 2 and "retries: was 2, now 5" in refused.err and "--amend" in refused.err
    cli("register", *MINE, "retries=5", "--amend", "The provider is overloaded")
    commit("conf")
    assert json.loads(cli("run", *MINE, "retries=5", "--json").out)["registered"]
    assert Run(FOLDER).manifest.experiment.retries == 5
    assert cli("publish", FOLDER, "--name", "one").code == 0 == cli("verify").code
    replace("results/mine/one/manifest.json", '"retries": 5', '"retries": 6')
    assert "exclusions.retries is 2" in cli("verify").out


@pytest.mark.slow
def test_an_exploratory_run_changes_its_retries_freely(cli, stopped):
    result = cli("run", *MINE, "retries=0", "exploratory=true")
    assert result.code == 0 and "retries was 2" in result.err
    assert Run(FOLDER).manifest.experiment.retries == 0
    assert Run(FOLDER).manifest.earlier_retries == (2,)


@pytest.mark.parametrize("experiment", ["mine", "decision_equivalence"])
@pytest.mark.parametrize(("written", "matches"), [("2026-11-01", True), ("2026-10-31", False)])
def test_a_corrected_price_breaks_only_a_lock_for_which_it_was_in_force(
    cli, monkeypatch, tmp_path, experiment, written, matches
):
    write_experiment("https://api.anthropic.com")
    shutil.copytree(shipped("conf", "prices"), "then/conf/prices")
    replace("then/conf/prices/anthropic.yaml", "since: 2026-10-07", "since: 2026-11-01")
    with monkeypatch.context() as patch:
        patch.setattr("tarebench.core.prices.shipped", (tmp_path / "then").joinpath)
        cli("register", f"+experiment={experiment}")
    (lock,) = locks.read(LOCK.parent, experiment)
    (LOCK.parent / lock.file).unlink()
    locks.write(LOCK.parent, lock.model_copy(update={"written": date.fromisoformat(written)}))
    result = cli("register", f"+experiment={experiment}")
    assert ("already registers" in result.out, "prices." in result.err) == (matches, not matches)
