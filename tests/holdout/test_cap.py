"""A new store's choice of its cap."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime

import pytest

from tarebench.core.errors import InputError
from tarebench.core.experiment import Trial
from tarebench.core.records import Call
from tarebench.holdout.store import Entry, Holdout, SessionAssignment


def work(folder, numbers, cost=4.0, *, choose_cap=True, ended=True, flip=0):
    with closing(Holdout(folder, choose_cap=choose_cap)) as store:
        for number in numbers:
            key, arm, now = str(number), ["treated", "holdout"][(number + flip) % 2], datetime.now(UTC)
            draw = SessionAssignment(key=key, arm=arm, holdout_rate=0.5, started_at=now, wrapped=ended)
            store.assign([key], draw)
            fields = {"requested_model": "m", "sent_model": "m", "started_at": now, "attempt": 0}
            fields |= dict.fromkeys(("cost_usd", "known_usd", "upper_usd"), cost * (1 + number % 2))
            call = Call(id=key, state="ended", trial=Trial(task="t", arm=arm, repeat=0), **fields)
            store.append(Entry(session=key, at=now, call=call, actions=1))
    return Holdout(folder).settings


@pytest.mark.parametrize("flip", [0, 1])
@pytest.mark.slow
def test_the_first_sessions_choose_the_cap_whatever_their_arms_and_are_not_analysed(cli, tmp_path, flip):
    folder = tmp_path / "store"
    assert work(folder, range(50), flip=flip).choosing_cap
    assert "still choosing its cap" in cli("ab", "--store", folder, "--html", "ab.html").out
    assert "$500" not in (tmp_path / "ab.html").read_text()
    work(folder, range(50, 60), cost=1000)
    found = json.loads(cli("ab", "--store", folder, "--json").out)
    assert (found["settings"]["cap_usd"], found["anytime_valid"]) == (50, True)
    assert (found["sessions"], found["left_out"]) == (10, {"before_cap": 50})


@pytest.mark.slow
def test_writers_at_once_choose_one_cap(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        seen = list(pool.map(lambda first: work(tmp_path, range(first, first + 60)), range(0, 240, 60)))
    [settings] = set(seen)
    assert settings.cap_usd == 50 and 50 <= settings.cap_sessions <= 53
    assert sum(each["before_cap"] for each in Holdout(tmp_path).sessions()) == settings.cap_sessions


@pytest.mark.slow
def test_sessions_that_stay_open_do_not_put_the_choice_off_for_ever(tmp_path):
    assert work(tmp_path, range(210), ended=False).cap_sessions == 200


def test_a_stated_cap_an_older_store_and_a_plain_holdout_keep_their_cap(tmp_path):
    with closing(Holdout(tmp_path / "stated", choose_cap=True)) as store:
        store.fix(cap_usd=9)
    work(tmp_path / "older", [99], choose_cap=False)
    for name, cap in (("stated", 9), ("older", 500)):
        assert work(tmp_path / name, range(60)).cap_usd == cap
        assert not any(each["before_cap"] for each in Holdout(tmp_path / name).sessions())


def test_a_stated_method_leaves_the_cap_to_the_store_and_no_cap_can_be_picked_later(tmp_path):
    with closing(Holdout(tmp_path, choose_cap=True)) as store:
        store.fix(method="bernstein")
        work(tmp_path, range(5))
        with pytest.raises(InputError, match="its own choosing"):
            store.fix(cap_usd=10)
    settings = work(tmp_path, range(5, 60))
    assert (settings.cap_usd, settings.method) == (50, "bernstein")
