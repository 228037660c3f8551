"""What holds a pipeline up."""

from . import graph


def _tails(jobs):
    """For each job, the longest chain that starts with it, as (minus its length, names)."""
    tails = {}
    for name in reversed(graph.order(jobs)):
        length, names = min(
            (tails[other] for other in tails if name in jobs[other].needs), default=(0, [])
        )
        tails[name] = length - jobs[name].estimate, [name, *names]
    return tails


def path(jobs):
    return min(
        (tail for name, tail in _tails(jobs).items() if not jobs[name].needs), default=(0, [])
    )[1]


def slack(jobs):
    tails, starts = _tails(jobs), {}
    for name in reversed(tails):
        starts[name] = max(
            (starts[need] + jobs[need].estimate for need in jobs[name].needs), default=0
        )
    total = max((-length for length, _ in tails.values()), default=0)
    return {name: total + tails[name][0] - start for name, start in starts.items()}
