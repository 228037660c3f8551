"""The prompts, and the hash that tells one version of the harness from another."""

from functools import cache

import yaml

from tarebench.core.installed import shipped
from tarebench.core.models import Json, digest

REVISION = 1
"""Raise it with any change of code that alters what a grader is shown, or what is taken as its answer."""
_STORED_AS = {"fa6995198711": "b09a02fec753"}
"""The name that stored runs have for revision 1 with its prompts."""


@cache
def prompts() -> Json:
    return dict(yaml.safe_load(shipped("agents", "decision", "prompts.yaml").read_bytes()))


@cache
def version() -> str:
    found = digest([prompts(), REVISION])[:12]
    return _STORED_AS.get(found, found)
