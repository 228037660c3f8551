"""Which jobs a change touches."""

from . import globs, graph
from .errors import ConfigError


def affected(jobs, changed_paths):
    found = []
    for name in graph.order(jobs):
        if globs.select(jobs[name].inputs, changed_paths) or any(
            need in found for need in jobs[name].needs
        ):
            found.append(name)
    return found


def required(jobs, names):
    wanted, order = set(names), graph.order(jobs)
    if unknown := wanted - jobs.keys():
        raise ConfigError(f"no job {min(unknown)}")
    for name in reversed(order):
        if name in wanted:
            wanted.update(jobs[name].needs)
    return [name for name in order if name in wanted]


def to_run(jobs, changed_paths):
    return required(jobs, affected(jobs, changed_paths))
