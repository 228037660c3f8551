"""Reads the pipeline file."""

import tomllib
from dataclasses import dataclass

from . import durations, graph
from .errors import ConfigError

KEYS = {"run", "needs", "inputs", "env", "retries", "estimate"}


@dataclass(frozen=True)
class Job:
    name: str
    run: str
    needs: tuple
    inputs: tuple
    env: dict
    retries: int
    estimate: int


def load(text):
    """Return {name: Job}."""
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(str(error)) from None
    shared = document.get("env", {})
    jobs = {name: _job(name, table, shared) for name, table in document.get("jobs", {}).items()}
    graph.order(jobs)
    return jobs


def _job(name, table, shared):
    if unknown := table.keys() - KEYS:
        raise ConfigError(f"{name}: unknown key {min(unknown)}")
    if "run" not in table:
        raise ConfigError(f"{name}: run is missing")
    env = shared
    env |= table.get("env", {})
    return Job(
        name=name,
        run=table["run"],
        needs=tuple(table.get("needs", ())),
        inputs=tuple(table.get("inputs", ())),
        env={key: str(value) for key, value in env.items()},
        retries=table.get("retries", 0),
        estimate=durations.parse(table.get("estimate", "1m")),
    )
