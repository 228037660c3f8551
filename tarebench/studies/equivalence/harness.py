"""The prompts, and the hash that tells one version of the harness from another."""

from functools import cache
from pathlib import Path

import yaml

from tarebench.core.installed import shipped
from tarebench.core.models import Json, digest

_RUNNERS = ("cases.py", "views.py", "asking.py")
"""The code that decides what a grader is shown, and what is taken as its answer."""


@cache
def prompts() -> Json:
    return dict(yaml.safe_load(shipped("agents", "decision", "prompts.yaml").read_bytes()))


@cache
def version() -> str:
    code = [Path(__file__).with_name(name).read_text(encoding="utf-8") for name in _RUNNERS]
    return digest([prompts(), code])[:12]
