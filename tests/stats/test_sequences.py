from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tarebench.holdout.montecarlo.worlds import SessionWorld
from tarebench.stats import cuped, cusum
from tarebench.stats.bernstein import Bernstein
from tarebench.stats.betting import Betting
from tarebench.stats.history import History, earlier, project_level
from tarebench.stats.mixture import LogRatio

METHODS = pytest.mark.parametrize("method", [Betting, Bernstein])


def draw(seed=0, **world):
    return SessionWorld(**world).draw(np.random.default_rng(seed)).history


def first(history, n):
    project = None if history.project is None else history.project[:n]
    return History(history.cost[:n], history.held[:n], history.rate[:n], history.cap, None, project)


def test_bernstein_gives_distils_interval():
    theirs = pytest.importorskip("distil.abtest.stats")
    history = draw(ratio=0.8, rate=0.3)
    found = theirs.robust_ratio(history.cost[~history.held].tolist(), history.cost[history.held].tolist())
    assert Bernstein(history, 0.05).ends() == pytest.approx((1 + found.lo, 1 + found.hi))


@METHODS
def test_the_interval_is_exactly_the_ratios_never_excluded(method):
    found = method(draw(ratio=0.8, rate=0.5, projects=8, project_sd=0.5), 0.05)
    low, high = found.ends()
    for ratio in [*np.geomspace(0.01, 100, 60), low * 0.999, low * 1.001, high * 0.999, high * 1.001]:
        assert (found.above(ratio)[-1], found.below(ratio)[-1]) == (ratio < low, ratio > high)


@METHODS
def test_a_later_session_never_changes_what_an_earlier_look_showed(method):
    history = draw(ratio=0.7, rate=0.5, projects=8, project_sd=0.5)
    whole, part = method(history, 0.05), method(first(history, 2000), 0.05)
    assert part.below(1).any()
    assert (whole.below(1)[:2000] == part.below(1)).all()
    assert part.ends()[0] <= whole.ends()[0] <= whole.ends()[1] <= part.ends()[1]


def test_no_bet_on_the_true_ratio_gains_in_expectation():
    """Whichever arm the last session draws, its stakes and centre must be the same."""
    history = draw(sessions=200, rate=0.2, projects=5, project_sd=1)
    gains = []
    for held, cost in ((True, 300.0), (False, 210.0)):
        history.held[-1], history.cost[-1] = held, cost
        found = Betting(history, 0.05)
        bets = ((found._cheaper, 0.7), (found._dearer, 1 / 0.7))
        gains.append([bet.stakes[:, -1] * (r * bet.slope[-1] + bet.offset[-1]) for bet, r in bets])
    assert np.abs(gains).min() > 0
    assert np.average(gains, axis=0, weights=[0.2, 0.8]) == pytest.approx(np.zeros((2, 5)), abs=1e-12)


@METHODS
@settings(max_examples=40, derandomize=True, deadline=None)
@given(rows=st.lists(st.tuples(st.sampled_from([0, 1e-9, 1, 500]), st.booleans(), st.floats(0.001, 0.999))))
def test_no_history_bankrupts_a_purse_or_gives_nan(method, rows):
    cost, held, rate = np.array(rows, float).reshape(-1, 3).T
    with np.errstate(invalid="raise"):
        low, high = method(History(cost, held > 0, rate, 500.0, None, np.arange(len(cost)) % 3), 0.05).ends()
    assert 0 <= low < np.inf and high > 0


@METHODS
def test_a_few_sessions_exclude_no_likely_ratio(method):
    assert method(first(draw(rate=0.5), 1), 0.05).ends() == (0, np.inf)
    low, high = method(first(draw(rate=0.5), 4), 0.05).ends()
    assert low < 0.1 and high > 10


@METHODS
def test_unsettled_costs_only_widen_the_interval(method):
    history = draw(ratio=0.8, rate=0.5)
    most = np.where(np.arange(4000) % 25 == 0, 500.0, history.cost)
    sure, unsure = method(history, 0.05).ends(), method(replace(history, most=most), 0.05).ends()
    assert unsure[0] < sure[0] and sure[1] < unsure[1]


def test_a_projects_history_narrows_the_betting_interval():
    history = draw(rate=0.5, log_sd=0.3, projects=20, project_sd=1, usd_per_turn=4)
    widths = [np.diff(Betting(each, 0.05).ends())[0] for each in (history, replace(history, project=None))]
    assert widths[0] < 0.8 * widths[1]


def test_a_sum_of_earlier_values_leaves_out_its_own():
    values, groups = np.array([1.0, 10, 2, 20, 3]), np.array([1, 0, 1, 0, 1])
    assert earlier(values, groups).tolist() == [0, 0, 1, 10, 3]
    assert project_level(values, groups)[:2].tolist() == [1, 1]


def test_the_mixtures_interval_touches_one_where_its_e_value_is_one_over_alpha():
    shift = np.log(LogRatio(0.0, 0.003).interval(0.05).high)
    assert LogRatio(shift, 0.003).e_value == pytest.approx(20)
    assert LogRatio(shift, 0.003).interval(0.05).low == pytest.approx(1)


def test_pooling_small_strata_is_unbiased_and_knows_its_variance():
    world, rng = (
        SessionWorld(ratio=0.8, usd_per_turn=1, projects=30, project_sd=0.6, log_sd=0.7),
        np.random.default_rng(0),
    )
    found = []
    for _ in range(300):
        history, cost, _ = world.draw(rng)
        level, stratum = project_level(cost, history.project), np.arange(4000) // 200
        found.append(cuped.contrast(cost, history.held, history.rate, stratum=stratum, covariate=level))
    values, variances = np.array(found).T
    assert np.exp(values.mean()) == pytest.approx(0.8, abs=0.015)
    assert values.var() == pytest.approx(variances.mean(), rel=0.25)


@pytest.mark.parametrize("shift", [2, -2])
def test_cusum_dates_a_change_in_either_direction(shift):
    series = np.random.default_rng(0).standard_normal(600) + shift * (np.arange(600) >= 300)
    [(change, alarm)] = cusum.changes(series)
    assert abs(change - 300) <= 8 and 300 < alarm < 325


def test_cusum_ignores_one_outlier_and_a_constant_series():
    series = np.random.default_rng(0).standard_normal(300)
    series[150] = 1e6
    assert not [*cusum.changes(series), *cusum.changes(np.ones(100))]
