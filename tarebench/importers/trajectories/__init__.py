"""Recorded agent runs, as Messages API conversations.

>>> for run in read_trajectories(fetch(load_pins("tau_bench").only("gpt-4o-airline.json"))):
...     contexts = [run.messages[:step] for step in run.steps]
"""

from tarebench.importers.trajectories.base import Skipped, Trajectory
from tarebench.importers.trajectories.files import read_trajectories
from tarebench.importers.trajectories.pins import Pin, Pins, fetch, load_pins

__all__ = ["Pin", "Pins", "Skipped", "Trajectory", "fetch", "load_pins", "read_trajectories"]
