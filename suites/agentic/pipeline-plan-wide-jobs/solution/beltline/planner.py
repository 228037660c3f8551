"""Predicts when each job will run."""

from . import graph
from .errors import ConfigError


def plan(jobs, workers):
    """Return {name: (start, end)} in seconds."""
    if workers < 1:
        raise ConfigError("at least one worker is needed")
    for job in jobs.values():
        if job.slots > workers:
            raise ConfigError(f"{job.name} needs {job.slots} workers")
    now, times = 0, {}

    def fits(job, moment, started):
        running = [jobs[name] for name, (_, end) in started.items() if end > moment]
        return job.slots + sum(other.slots for other in running) <= workers and not any(
            job.locks & other.locks for other in running
        )

    while len(times) < len(jobs):
        done = {name for name, (_, end) in times.items() if end <= now}
        reserved = None
        for job in [jobs[name] for name in graph.ready(jobs, done) if name not in times]:
            span = now, now + job.estimate
            if not fits(job, now, times):
                reserved = reserved or (
                    job,
                    min(end for _, end in times.values() if end > now and fits(job, end, times)),
                )
            elif not reserved or fits(*reserved, {**times, job.name: span}):
                times[job.name] = span
                if not job.estimate:
                    break
        else:
            now = min(end for _, end in times.values() if end > now)
    return times
