from dataclasses import dataclass

from .graph import Job, by_rank, index, needs_first

OPEN = {"pending", "running"}


@dataclass
class _State:
    job: Job
    status: str = "pending"
    attempt: int = 0
    due: int | None = None  # the end of the backoff when pending, of the timeout when running
    cleared: bool = False
    tainted: bool = False
    stopped: bool = False
    cancelled: bool = False


class Run:
    def __init__(self, jobs, slots):
        jobs = index(jobs, slots)
        self._slots = slots
        self._states = {name: _State(job) for name, job in jobs.items()}
        self._needs_first = [self._states[name] for name in needs_first(jobs)]
        self._by_rank = [self._states[name] for name in by_rank(jobs)]
        self._now = 0

    def status(self, name):
        return self._states[name].status

    @property
    def done(self):
        return not any(state.status in OPEN for state in self._states.values())

    def next_wakeup(self):
        times = [s.due for s in self._states.values() if s.status in OPEN and s.due is not None]
        return min((time for time in times if time > self._now), default=None)

    def cancel(self):
        for state in self._states.values():
            if state.job.when != "always":
                state.cancelled = True
                if state.status == "pending":
                    state.status = "cancelled"

    def report(self, name, attempt, ok, now):
        state = self._states.get(name)
        if state is None or (state.status, state.attempt) != ("running", attempt):
            return
        if state.cancelled:
            state.status = "cancelled"
        elif ok and not state.stopped:
            state.status = "success"
        elif attempt <= state.job.retries:
            state.status, state.due = "pending", now + state.job.backoff * 2 ** (attempt - 1)
        else:
            state.status = "failed"

    def tick(self, now):
        self._now = now
        self._decide()
        return [*self._stops(now), *self._starts(now)]

    def _decide(self):
        for state in self._needs_first:
            needs = [self._states[name] for name in state.job.needs]
            state.tainted = any(n.tainted or (n.status == "failed" and not n.job.allow_failure) for n in needs)
            statuses = {need.status for need in needs}
            if state.status != "pending" or statuses & OPEN:
                continue
            clean = not state.tainted and not statuses & {"skipped", "cancelled"}
            state.cleared = {"success": clean, "failure": state.tainted, "always": True}[state.job.when]
            if not state.cleared:
                state.status = "skipped"

    def _stops(self, now):
        for name, state in self._states.items():
            overdue = state.due is not None and now >= state.due
            if state.status == "running" and not state.stopped and (overdue or state.cancelled):
                state.stopped, state.due = True, None
                yield "stop", name, state.attempt

    def _starts(self, now):
        running = [state.job for state in self._by_rank if state.status == "running"]
        free = self._slots - sum(job.weight for job in running)
        locks = {lock for job in running for lock in job.locks}
        for state in self._by_rank:
            job = state.job
            if state.status != "pending" or not state.cleared or (state.due is not None and now < state.due):
                continue
            blocked = locks.intersection(job.locks)
            locks.update(job.locks)
            if blocked:
                continue
            if job.weight > free:
                return
            free -= job.weight
            state.status, state.stopped = "running", False
            state.attempt += 1
            state.due = None if job.timeout is None else now + job.timeout
            yield "start", job.name, state.attempt
