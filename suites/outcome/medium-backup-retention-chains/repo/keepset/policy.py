from dataclasses import dataclass
from datetime import datetime, timezone, tzinfo


@dataclass(frozen=True)
class Backup:
    name: str
    time: datetime
    parent: str | None = None
    complete: bool = True
    pinned: bool = False


@dataclass(frozen=True)
class Policy:
    last: int = 0
    daily: int = 0
    weekly: int = 0
    zone: tzinfo = timezone.utc


def chosen(backups, policy):
    """Return the names that the policy's counts select."""
    newest = sorted(backups, key=lambda b: b.time, reverse=True)
    keep = {b.name for b in newest[: policy.last]}
    for count, pattern in ((policy.daily, "%Y-%m-%d"), (policy.weekly, "%Y-%V")):
        buckets = {}
        for backup in newest:
            buckets.setdefault(backup.time.strftime(pattern), backup.name)
        keep.update(list(buckets.values())[:count])
    return keep
