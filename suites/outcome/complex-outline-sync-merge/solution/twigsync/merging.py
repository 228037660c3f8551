from .tree import Node, walk


class _Version:
    def __init__(self, tree):
        nodes = list(walk(tree))
        self.text = {node.id: node.text for node, _ in nodes}
        self.parent = {node.id: parent for node, parent in nodes}
        self.children = {node.id: [child.id for child in node.children] for node, _ in nodes}


def _choose(base, ours, theirs, kind, conflicts):
    chosen, changed = dict(base), set()
    for side in (theirs, ours):
        for id, value in side.items():
            if id not in base or value != base[id]:
                if id in changed and chosen[id] != value:
                    conflicts.add((id, kind))
                chosen[id] = value
                changed.add(id)
    return chosen, changed


def _cycle(parent):
    rooted = {None}
    for id in sorted(parent):
        path = []
        while id not in rooted:
            if id in path:
                return path[path.index(id) :]
            path.append(id)
            id = parent[id]
        rooted.update(path)
    return None


def _differ(one, other):
    return [id for id in one if id in other] != [id for id in other if id in one]


def _order(base, ours, theirs):
    """Return the merged order, and whether it conflicts."""
    we_did, they_did = _differ(base, ours), _differ(base, theirs)
    lead, other = (theirs, ours) if they_did and not we_did else (ours, theirs)
    order = list(lead)
    for index, id in enumerate(other):
        if id not in lead:
            order.insert(order.index(other[index - 1]) + 1 if index else 0, id)
    return order, we_did and they_did and _differ(ours, theirs)


def merge(base, ours, theirs):
    root, conflicts = base.id, set()
    versions = base, ours, theirs = [_Version(tree) for tree in (base, ours, theirs)]
    text, edited = _choose(*(v.text for v in versions), "text", conflicts)
    parent, moved = _choose(*(v.parent for v in versions), "move", conflicts)
    while cycle := _cycle(parent):
        id = min(id for id in cycle if ours.parent.get(id, parent[id]) != parent[id])
        parent[id] = ours.parent[id]
        conflicts.add((id, "cycle"))

    shared, stays = ours.text.keys() & theirs.text.keys(), set()
    for id in shared | edited | moved:
        while id is not None and id not in stays:
            stays.add(id)
            id = parent[id]
    conflicts.update((id, "delete") for id in stays - shared if id in base.text)

    nodes = {id: Node(id, text[id]) for id in stays}
    for id, node in nodes.items():
        lists = ([c for c in v.children.get(id, ()) if c in stays and parent[c] == id] for v in versions)
        order, clash = _order(*lists)
        node.children = [nodes[child] for child in order]
        if clash:
            conflicts.add((id, "order"))
    return nodes[root], sorted(conflicts)
