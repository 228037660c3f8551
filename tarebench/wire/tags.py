"""The tag that gives each attempt at a trial a cold prompt cache.

A provider's cache is shared across a workspace, so without it the second arm to run a task would read
what the first had paid to write. It has one length, and comes before the first breakpoint.
"""

import re
import secrets

TAG = re.compile(r"\[trial ([0-9a-f]{12})-[0-9a-f]{8}\]")


def new_tag(key: str) -> str:
    return f"[trial {key}-{secrets.token_hex(4)}]"


def renewed(tag: str) -> str:
    """Another tag with the same key."""
    return TAG.sub(lambda found: new_tag(found[1]), tag)
