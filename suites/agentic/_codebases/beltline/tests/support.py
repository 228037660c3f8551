"""Pipelines written as dicts, and an executor that runs nothing."""

import json
import unittest

from beltline import cache, config, runner


def toml(value):
    if isinstance(value, dict):
        return (
            "{"
            + ", ".join(f"{json.dumps(key)} = {toml(item)}" for key, item in value.items())
            + "}"
        )
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value)


def pipeline(shared=None, **jobs):
    """A job's command is its name unless it says otherwise."""
    tables = {name: {"run": name, **table} for name, table in jobs.items()}
    return config.load(f"env = {toml(shared or {})}\njobs = {toml(tables)}")


class BeltCase(unittest.TestCase):
    def setUp(self):
        self.store, self.codes, self.waits = cache.Cache(), {}, []

    def execute(self, command, env):
        self.commands.append(command)
        codes = self.codes.get(command)
        return (codes.pop(0) if codes else 0), f"ran {command}"

    def go(self, jobs, files=None, **overrides):
        self.commands = []
        self.results = runner.run(
            jobs, self.execute, files, self.store, overrides, self.waits.append
        )
        return {name: result.status for name, result in self.results.items()}
