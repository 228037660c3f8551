"""Dependencies between jobs."""

from .errors import ConfigError


def ready(jobs, done):
    """The jobs that are not done and need only jobs that are, by name."""
    return sorted(
        name
        for name, job in jobs.items()
        if name not in done and all(need in done for need in job.needs)
    )


def order(jobs):
    for job in jobs.values():
        for need in job.needs:
            if need not in jobs:
                raise ConfigError(f"{job.name} needs the unknown job {need}")
    done = {}
    while len(done) < len(jobs):
        names = ready(jobs, done)
        if not names:
            raise ConfigError(f"a cycle holds up {', '.join(sorted(jobs.keys() - done.keys()))}")
        done[names[0]] = True
    return list(done)
