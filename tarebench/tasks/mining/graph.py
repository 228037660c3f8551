"""A branch's commits: which merge brought each in, and which were reverted."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from tarebench.tasks.mining import messages
from tarebench.tasks.mining.history import Repository

_SHORTEST_HASH = 7


@dataclass(slots=True)
class Node:
    commit: str
    parents: list[str]
    day: str
    subject: str
    pull_request: int | None
    is_revert: bool
    merged_by: str | None = None
    reverted_by: str | None = None


class Graph:
    """It needs no diff, so it is quick to read whole."""

    def __init__(self, repository: Repository, tip: str) -> None:
        self.nodes: dict[str, Node] = {}
        """Newest first."""
        self.merged: dict[str, list[Node]] = defaultdict(list)
        """The commits of each merge's own branch, oldest first."""
        reverts: dict[str, list[str]] = {}
        for commit, parents, day, message in repository.log(tip):
            subject, is_revert = message.partition("\n")[0][:200], messages.is_revert(message)
            self.nodes[commit] = Node(
                commit, parents, day, subject, messages.pull_request(message), is_revert
            )
            if is_revert:
                reverts[commit] = messages.reverted(message)
        self._assign_merges(tip)
        self._mark_reverted(reverts)

    def merges_of(self, node: Node) -> Iterator[Node]:
        """The merge that brought `node` in, then the one that brought that in, and so on."""
        while node.merged_by:
            yield (node := self.nodes[node.merged_by])

    def _assign_merges(self, tip: str) -> None:
        """Depth first and first parents first, so a commit belongs to the earliest merge that reaches it."""
        seen: set[str] = set()
        stack: list[tuple[str, str | None]] = [(tip, None)]
        while stack:
            commit, merge = stack.pop()
            if commit in seen:
                continue
            seen.add(commit)
            node = self.nodes[commit]
            if merge:
                node.merged_by = merge
                self.merged[merge].insert(0, node)
            stack += [(parent, commit) for parent in node.parents[1:]]
            stack += [(parent, merge) for parent in node.parents[:1]]

    def _mark_reverted(self, reverts: dict[str, list[str]]) -> None:
        named: dict[str, list[Node]] = defaultdict(list)
        wanted = {
            key for names in reverts.values() for name in names for key in (name, name[:_SHORTEST_HASH])
        }
        for node in self.nodes.values():
            for key in wanted & {node.commit[:_SHORTEST_HASH], f"#{node.pull_request}", node.subject}:
                named[key].append(node)
        for commit, names in reverts.items():
            revert = self.nodes[commit]
            branches = {merge.commit for merge in self.merges_of(revert)}
            # A revert that was itself reverted leaves the change in place.
            if revert.reverted_by or any(self.nodes[merge].reverted_by for merge in branches):
                continue
            exact = [n for name in names for n in named[name[:_SHORTEST_HASH]] if n.commit.startswith(name)]
            older = [n for name in names for n in named[name] if n.day <= revert.day]
            for target in exact or older[:1]:
                target.reverted_by = commit
                # To revert the only commit of a pull request is to revert the pull request.
                merge = self.nodes.get(target.merged_by or "")
                if merge and merge.commit not in branches and len(self.merged[merge.commit]) == 1:
                    merge.reverted_by = commit
