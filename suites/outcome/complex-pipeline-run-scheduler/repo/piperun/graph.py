from dataclasses import dataclass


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


def index(jobs):
    by_name = {job.name: job for job in jobs}
    for job in jobs:
        for need in job.needs:
            if need not in by_name:
                raise ValueError(f"{job.name} needs unknown job {need}")
    return by_name
