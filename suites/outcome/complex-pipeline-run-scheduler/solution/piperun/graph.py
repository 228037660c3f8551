from dataclasses import dataclass
from graphlib import TopologicalSorter


@dataclass(frozen=True)
class Job:
    name: str
    needs: tuple = ()
    when: str = "success"
    allow_failure: bool = False
    weight: int = 1
    locks: tuple = ()
    estimate: int = 1
    retries: int = 0
    backoff: int = 0
    timeout: int | None = None


def needs_first(by_name):
    """Return the names in dependency order. graphlib's CycleError is a ValueError."""
    return list(TopologicalSorter({name: job.needs for name, job in by_name.items()}).static_order())


def by_rank(by_name):
    after = dict.fromkeys(by_name, 0)
    for name in reversed(needs_first(by_name)):
        for need in by_name[name].needs:
            after[need] = max(after[need], after[name] + by_name[name].estimate)
    return sorted(by_name, key=lambda name: -after[name] - by_name[name].estimate)


def index(jobs, slots):
    by_name = {job.name: job for job in jobs}
    if len(by_name) < len(jobs):
        raise ValueError("repeated job name")
    for job in jobs:
        if job.when not in ("success", "failure", "always") or not 1 <= job.weight <= slots:
            raise ValueError(f"{job.name} has a bad condition or weight")
        for need in job.needs:
            if need not in by_name:
                raise ValueError(f"{job.name} needs unknown job {need}")
    return by_name
