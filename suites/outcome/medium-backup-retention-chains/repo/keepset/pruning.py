from .policy import chosen


def plan(backups, policy):
    keep = chosen(backups, policy)
    return [b.name for b in backups if b.name not in keep and not b.pinned]


def prune(backups, policy, delete):
    names = plan(backups, policy)
    for name in names:
        delete(name)
    return names
