"""The progress line's estimate of the time left."""

from datetime import timedelta

from tarebench.runner.progress import Pace


def test_time_in_which_the_run_was_held_up_is_left_out_of_the_estimate():
    pace = Pace(now=100, done=5)
    assert pace.time_for(18) is None
    pace.note(120, 7, held_up=False)
    pace.note(520, 7, held_up=True)
    assert pace.time_for(18) == timedelta(minutes=3)
    pace.note(530, 8, held_up=False)
    assert pace.time_for(17) == timedelta(seconds=170)
