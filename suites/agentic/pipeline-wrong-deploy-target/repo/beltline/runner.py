"""Runs a pipeline."""

import time
from dataclasses import dataclass

from . import backoff, cache, graph, variables

SUCCESS = ("passed", "cached")


@dataclass(frozen=True)
class Result:
    status: str
    output: str = ""
    attempts: int = 0


def run(jobs, execute, files=None, store=None, overrides=None, wait=time.sleep):
    """Return {name: Result} in running order. `execute(command, env)` gives (exit code, output)."""
    store = store or cache.Cache()
    results, keys = {}, {}
    for name in graph.order(jobs):
        job = jobs[name]
        if any(results[need].status not in SUCCESS for need in job.needs):
            results[name] = Result("skipped")
            continue
        env = variables.layer(job.env, overrides or {})
        keys[name] = cache.key(job, files or {}, [keys[need] for need in job.needs])
        output = store.get(keys[name])
        if output is not None:
            results[name] = Result("cached", output)
            continue
        results[name] = _attempt(job, env, execute, wait)
        if results[name].status == "passed":
            store.put(keys[name], results[name].output)
    return results


def _attempt(job, env, execute, wait):
    attempt = 1
    command = variables.expand(job.run, {**env, "ATTEMPT": str(attempt)})
    while True:
        env["ATTEMPT"] = str(attempt)
        code, output = execute(command, env)
        if not backoff.should_retry(code, attempt, job.retries):
            return Result("failed" if code else "passed", output, attempt)
        wait(backoff.delay(attempt))
        attempt += 1
