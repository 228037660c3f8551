from fnmatch import fnmatchcase


class Context:
    def __init__(self, files, resolve):
        self._files = files
        self._resolve = resolve

    def read(self, path):
        if path not in self._files:
            raise FileNotFoundError(path)
        return self._files[path]

    def exists(self, path):
        return path in self._files

    def glob(self, pattern):
        return sorted(path for path in self._files if fnmatchcase(path, pattern))

    def need(self, target):
        return self._resolve(target)
