from .graph import index


class Run:
    def __init__(self, jobs, slots):
        self._jobs = index(jobs)
        self._slots = slots
        self._status = dict.fromkeys(self._jobs, "pending")

    def status(self, name):
        return self._status[name]

    @property
    def done(self):
        return not {"pending", "running"} & set(self._status.values())

    def report(self, name, attempt, ok, now):
        self._status[name] = "success" if ok else "failed"

    def tick(self, now):
        actions = []
        for name, job in self._jobs.items():
            if self._status[name] != "pending":
                continue
            needs = {self._status[need] for need in job.needs}
            if needs & {"failed", "skipped"}:
                self._status[name] = "skipped"
            elif needs <= {"success"} and list(self._status.values()).count("running") < self._slots:
                self._status[name] = "running"
                actions.append(("start", name, 1))
        return actions
