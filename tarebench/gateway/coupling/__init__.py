"""Coupled arms: an arm is given its control's replies until it first changes something.

The control notes what that takes in its trace (`leader.py`), and `recording.py` reads it back. `follower.py`
decides when an arm forks, and `policy.py` serves the arm's requests before and after.
"""
