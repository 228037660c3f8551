class Server:
    def __init__(self, tree):
        self._revision = 0
        self._tree = tree

    def pull(self):
        return self._revision, self._tree

    def push(self, revision, tree):
        self._revision += 1
        self._tree = tree
        return self._revision, tree, []
