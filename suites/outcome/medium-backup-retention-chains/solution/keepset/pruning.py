from .policy import chosen


def _parents_first(backups):
    names, children = {b.name for b in backups}, {}
    for backup in backups:
        children.setdefault(backup.parent, []).append(backup)
    order = [b for b in backups if b.parent not in names]
    for backup in order:
        order.extend(children.get(backup.name, ()))
    return order


def plan(backups, policy):
    order, restorable = _parents_first(backups), {}
    for backup in order:
        if backup.complete and (backup.parent is None or backup.parent in restorable):
            restorable[backup.name] = backup
    keep = chosen(restorable.values(), policy)
    latest = max((b.time for b in restorable.values()), default=None)
    doomed = []
    for backup in reversed(order):
        running = not backup.complete and (latest is None or backup.time > latest)
        if backup.name in keep or backup.pinned or running:
            keep.add(backup.parent)
        else:
            doomed.append(backup.name)
    return doomed


def prune(backups, policy, delete):
    parents = {b.name: b.parent for b in backups}
    deleted, needed = [], set()
    for name in plan(backups, policy):
        if name not in needed:
            try:
                delete(name)
            except OSError:
                pass
            else:
                deleted.append(name)
                continue
        needed.add(parents[name])
    return deleted
