"""Choose the release to update to."""


def sort_key(version):
    major, minor, patch = version.removeprefix("v").split(".")
    return int(major), int(minor), int(patch)


def latest(versions):
    """The highest version, or None when there is none."""
    return max(versions, key=sort_key, default=None)
