import pytest

from tarebench.analysis import summarize
from tarebench.core.design import Design


def test_stages_rise_and_end_with_every_block():
    assert Design(control="a").stages(48) == [48]
    assert Design(control="a", looks=[0.5]).stages(48) == [24, 48]
    assert Design(control="a", looks=[0.1, 0.5, 0.6, 0.9]).stages(2) == [1, 2]


@pytest.mark.parametrize(
    ("factor", "design", "stopped"),
    [
        (0.5, {"margin": 0.3}, 1),
        (2.0, {}, 1),
        (0.5, {}, None),
        (1.0, {}, None),
        (1.0, {"futility": 0.95}, 1),
    ],
    ids=["saves", "dearer", "quality still open", "cost still open", "futile"],
)
def test_a_look_stops_only_a_clear_or_hopeless_run(writer, factor, design, stopped):
    run = writer(tasks=24, repeats=2, looks=[0.5], **design)
    run.fill(run.blocks[:24], factor)
    summary = summarize(run.run)
    assert (summary.stopped_at_look, summary.complete) == (stopped, bool(stopped))
    assert summary.contrasts[0].alpha == 0.0125


def test_the_end_gets_only_what_the_look_left(writer):
    run = writer(tasks=24, repeats=2, looks=[0.5])
    run.fill(run.blocks)
    summary = summarize(run.run)
    assert (summary.stopped_at_look, summary.complete, summary.blocks) == (None, True, 48)
    assert summary.contrasts[0].alpha == pytest.approx(0.0375)


def test_a_run_paused_between_looks_does_not_stop(writer):
    run = writer(tasks=24, repeats=2, looks=[0.5])
    run.fill(run.blocks[:23], factor=2)
    summary = summarize(run.run)
    assert (summary.stopped_at_look, summary.complete, summary.looks) == (None, False, ())


def test_rows_added_after_a_stop_cannot_change_the_verdict(writer):
    run = writer(tasks=24, repeats=2, looks=[0.5])
    run.fill(run.blocks[:24], factor=1.2)
    stopped = summarize(run.run)
    run.fill(run.blocks[24:], factor=0.1)
    later = summarize(run.run)
    assert later.contrasts == stopped.contrasts and later.spend_usd > stopped.spend_usd


@pytest.mark.parametrize(("factor", "stopped"), [(0.5, 1), (0.9, None)])
def test_a_deciding_gate_doubles_the_sample_only_while_it_is_open(writer, factor, stopped):
    check = {"metric": "cost_per_solved_ratio", "at_most": 0.9}
    run = writer(tasks=24, repeats=2, looks=[0.5], gates=[{"name": "g", "decides": True, "require": [check]}])
    run.fill(run.blocks[:24], factor)
    assert summarize(run.run).stopped_at_look == stopped
