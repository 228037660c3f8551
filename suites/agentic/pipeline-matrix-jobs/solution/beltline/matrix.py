"""Expands one job into an instance for each combination of values."""

import itertools
import re
from dataclasses import replace

from .errors import ConfigError


def _instances(name, table):
    """Return {instance name: {axis: value}}."""
    if "matrix" not in table:
        if "exclude" in table:
            raise ConfigError(f"{name}: exclude needs a matrix")
        return {name: {}}
    if not isinstance(table["matrix"], dict) or not table["matrix"]:
        raise ConfigError(f"{name}: the matrix needs an axis")
    axes = {}
    for axis, values in sorted(table["matrix"].items()):
        if not isinstance(values, list) or len(set(map(str, values))) != len(values):
            raise ConfigError(f"{name}: {axis} must list different values")
        axes[axis] = list(map(str, values))
    rules = [
        {axis: str(value) for axis, value in rule.items()} for rule in table.get("exclude", [])
    ]
    if any(value not in axes.get(axis, ()) for rule in rules for axis, value in rule.items()):
        raise ConfigError(f"{name}: exclude names something that is not in the matrix")
    found = {}
    for values in itertools.product(*axes.values()):
        point = dict(zip(axes, values))
        if not any(rule.items() <= point.items() for rule in rules):
            label = ",".join(f"{axis}={value}" for axis, value in point.items())
            found[f"{name}[{label}]"] = point
    if not found:
        raise ConfigError(f"{name}: nothing is left of the matrix")
    return found


def _resolve(need, point, families):
    if need not in families:
        return [need]
    names = [
        name
        for name, other in families[need].items()
        if all(point.get(axis, value) == value for axis, value in other.items())
    ]
    if not names:
        raise ConfigError(f"no instance of {need} fits {point}")
    return names


def expand(templates, tables):
    families = {name: _instances(name, table) for name, table in tables.items()}
    jobs = {}
    for family, job in templates.items():
        for name, point in families[family].items():
            if name in jobs:
                raise ConfigError(f"two jobs are called {name}")
            needs = dict.fromkeys(
                found for need in job.needs for found in _resolve(need, point, families)
            )
            inputs = tuple(
                re.sub(r"\$\{([^}]*)\}", lambda m: point.get(m[1], m[0]), pattern)
                for pattern in job.inputs
            )
            jobs[name] = replace(
                job, name=name, needs=tuple(needs), inputs=inputs, env={**job.env, **point}
            )
    return jobs
