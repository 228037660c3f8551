"""Choose the release to update to."""

import re

IDS = r"[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*"
VERSION = re.compile(rf"v?(\d+)\.(\d+)\.(\d+)(?:-({IDS}))?(?:\+{IDS})?", re.ASCII)


def sort_key(version):
    match = VERSION.fullmatch(version)
    if not match:
        raise ValueError(f"not a version: {version!r}")
    *numbers, pre = match.groups()
    ids = tuple((0, int(p)) if p.isdigit() else (1, p) for p in pre.split(".")) if pre else ()
    return tuple(map(int, numbers)), not ids, ids


def latest(versions, prerelease=False):
    """The highest version, or None when there is none."""
    versions = [v for v in versions if prerelease or sort_key(v)[1]]
    return max(versions, key=sort_key, default=None)
