"""Predicts when each job will run."""

from . import graph
from .errors import ConfigError


def plan(jobs, workers):
    """Return {name: (start, end)} in seconds."""
    if workers < 1:
        raise ConfigError("at least one worker is needed")
    now, times = 0, {}
    while len(times) < len(jobs):
        done = {name for name, (_, end) in times.items() if end <= now}
        waiting = [name for name in graph.ready(jobs, done) if name not in times]
        if waiting and len(times) - len(done) < workers:
            times[waiting[0]] = now, now + jobs[waiting[0]].estimate
        else:
            now = min(end for _, end in times.values() if end > now)
    return times
