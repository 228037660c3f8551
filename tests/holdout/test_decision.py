"""What the holdout's report tells its reader to do, and when it declines to."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from tarebench.holdout.analysis.report import document
from tarebench.report.markdown import to_markdown
from tarebench.stats.change import change_point
from tarebench.stats.history import History
from tests.support.sessions import report, sessions

FOUR_DOLLARS = {"level": 4 / np.exp(0.5), "sd": 1}


def said(summary):
    return [" ".join(lines) for lines in document(summary).opening]


def changing(before, after, at, n=6000, **more):
    return sessions(n, ratio=np.where(np.arange(n) < at, before, after), **{"level": 20, "sd": 1} | more)


@pytest.mark.parametrize(
    ("before", "after", "at", "method"),
    [(0.6, 1.3, 3000, "betting"), (1.3, 0.6, 300, "betting"), (0.6, 1.3, 5700, "bernstein")],
)
def test_a_changed_effect_withdraws_the_verdict(before, after, at, method):
    summary = report(changing(before, after, at), method=method)
    assert (summary.cost, summary.decision, summary.withheld) == ("inconclusive", "unknown", "effect_changed")
    assert (summary.headline.low, summary.headline.high, summary.wait) == (None, None, None)
    early, late = summary.change
    assert abs(early.last - at) <= 150 and (early.ratio.value < 1) == (before < 1) != (late.ratio.value < 1)
    assert "withdrawn" in said(summary)[0] and document(summary).brief().find("over_time")


def test_a_steady_effect_is_seldom_taken_for_a_change_though_the_level_and_the_rate_move():
    rng, rate, alarms = np.random.default_rng(0), np.repeat([0.5, 0.05], 1000), 0
    for _ in range(100):
        held = rng.random(2000) < rate
        cost = np.linspace(4, 8, 2000) * rng.lognormal(0, 1, 2000) * np.where(held, 1, 0.8)
        alarms += change_point(History(cost.clip(max=500), held, rate, 500)) is not None
    assert alarms <= 3


def test_an_estimate_outside_the_old_interval_is_not_made_its_end():
    # Too slow a drift for the scan, from a saving that was shown to none.
    summary = report(sessions(1500, ratio=np.linspace(0.75, 1.1, 1500), sd=0.8, seed=23))
    assert summary.cost == "inconclusive" and summary.headline.value < 1 < summary.headline.high


def test_the_cap_is_blamed_only_where_a_lower_one_would_help():
    frame = sessions(3000, ratio=1.4, rate=0.1, **FOUR_DOLLARS)
    summary = report(frame)
    assert (summary.cost, summary.wide_because, summary.suggested_cap_usd) == ("inconclusive", ("cap",), 100)
    assert "because of the cap" in said(summary)[1] and "--cap-usd 100" in said(summary)[2]
    assert report(sessions(300, ratio=1)).wide_because == ()


def test_open_sessions_are_blamed_for_a_wide_interval():
    summary = report(sessions(1000, open=np.arange(1000) % 4 == 0))
    assert summary.wide_because == ("open",) and "because of 250 open sessions" in said(summary)[1]


@pytest.mark.parametrize(
    ("ratio", "arm", "cost"),
    [(0.6, "treated", "inconclusive"), (1.6, "holdout", "inconclusive"), (0.6, "holdout", "cheaper")],
)
def test_spend_above_the_cap_withholds_only_a_verdict_that_it_could_reverse(ratio, arm, cost):
    frame = sessions(ratio=ratio)
    frame.loc[frame.index[frame.arm == arm][::200], "cost_usd"] = 20_000
    summary = report(frame)
    assert (summary.cost, summary.withheld) == (cost, "above_cap" if cost == "inconclusive" else None)
    assert summary.arms[arm].above_cap_usd == pytest.approx(4 * 19_500, rel=0.01)


@pytest.mark.parametrize(("ratio", "decision"), [(0.7, "adopt"), (1.4, "reject")])
def test_the_dollars_saved_are_those_of_the_treated_sessions(ratio, decision):
    frame = sessions(ratio=ratio, level=50)
    summary, spent = report(frame), frame.cost_usd[frame.arm == "treated"].sum()
    assert summary.saved_usd.low < spent / ratio - spent < summary.saved_usd.high
    assert summary.saved_usd.value == pytest.approx(spent / ratio - spent, rel=0.2)
    assert summary.decision == decision and "no grades" in said(summary)[0]


def test_a_saving_from_sessions_that_crash_is_not_adopted():
    frame = sessions()
    crashed = (frame.arm == "treated") & (frame.index % 5 == 0)
    summary = report(frame.assign(ending=np.where(crashed, "error", "finished")))
    assert (summary.cost, summary.decision) == ("cheaper", "unknown")


def test_the_wait_is_in_days_at_the_recent_pace():
    frame = sessions(300, ratio=0.9, started_at=pd.date_range("2026-01-01", periods=300, freq="h"))
    summary = report(frame)
    wait, more = summary.wait, summary.needed[0].more
    assert (wait.sessions_per_day, wait.days) == (24, -(-more // 24))
    assert wait.fewest_sessions <= more <= (wait.most_sessions or np.inf)
    assert "at 24 a day" in said(summary)[2] and "That forecast is" in said(summary)[2]
    assert report(frame.drop(columns="started_at")).wait.days is None


@pytest.mark.parametrize("method", ["betting", "bernstein"])
@pytest.mark.parametrize("n", [12, 40, 120, 400])
def test_an_interval_that_says_nothing_is_said_in_words(method, n):
    text = to_markdown(document(report(sessions(n, rate=0.3, **FOUR_DOLLARS), method=method)))
    assert not re.search(r"×|-100\.0%|unbounded", text)


@pytest.mark.slow
def test_the_page_plots_the_change_and_markdown_opens_with_it(cli, tmp_path):
    changing(0.6, 1.3, 1000, n=2000).to_csv(tmp_path / "all.csv", index=False)
    result = cli("ab", "--sessions", "all.csv", "--markdown", "--html", "ab.html")
    page = (tmp_path / "ab.html").read_text()
    assert "**What to do:** Can't tell" in result.out and "Bootstrap" not in result.out
    assert page.index("withdrawn") < page.index('id="over-time"') and page.count('class="point"') == 6
    assert "Bootstrap" in cli("ab", "--sessions", "all.csv", "--full").out
    assert json.loads(cli("ab", "--sessions", "all.csv", "--json").out)["withheld"] == "effect_changed"


@pytest.mark.parametrize(
    ("ratio", "decision", "withheld"), [(0.6, "unknown", "above_cap"), (1.6, "reject", None)]
)
def test_a_cap_below_most_sessions_does_not_pass_for_no_effect(ratio, decision, withheld):
    summary = report(sessions(ratio=ratio), cap_usd=5)
    assert (summary.decision, summary.withheld) == (decision, withheld)
    assert "true effect" not in said(summary)[1] and "no session for more than $5.00" in said(summary)[1]


def test_sessions_that_all_cost_nothing_are_not_adopted():
    summary = report(sessions(ratio=0))
    assert summary.decision == "unknown" and "No treated session cost anything" in said(summary)[0]
