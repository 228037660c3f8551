from copy import deepcopy

from .merging import merge
from .tree import walk


class Server:
    def __init__(self, tree):
        self._history = [deepcopy(tree)]

    def pull(self):
        return len(self._history) - 1, deepcopy(self._history[-1])

    def push(self, revision, tree):
        if revision not in range(len(self._history)):
            raise ValueError("unknown revision")
        ids = [node.id for node, _ in walk(tree)]
        if len(set(ids)) < len(ids) or tree.id != self._history[0].id:
            raise ValueError("repeated id or different root")
        merged, conflicts = merge(self._history[revision], self._history[-1], tree)
        if merged != self._history[-1]:
            self._history.append(merged)
        return *self.pull(), conflicts
