from dataclasses import dataclass, field


@dataclass
class Node:
    id: str
    text: str = ""
    children: list = field(default_factory=list)


def walk(node, parent=None):
    """Yield (node, parent id), parents first."""
    yield node, parent
    for child in node.children:
        yield from walk(child, node.id)
