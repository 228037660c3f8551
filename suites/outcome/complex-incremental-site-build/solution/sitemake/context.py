import hashlib
import json
from fnmatch import fnmatchcase

from .model import BuildError


def _digest(answer):
    return hashlib.sha256(json.dumps(answer).encode()).hexdigest()


class Context:
    """Answers a rule's questions and notes them, in order, in `asked`."""

    def __init__(self, files, resolve):
        self._files = files
        self._resolve = resolve
        self.asked = []

    def _answer(self, question, argument):
        if question == "need":
            return self._resolve(argument)
        if question == "glob":
            return sorted(path for path in self._files if fnmatchcase(path, argument))
        return argument in self._files if question == "exists" else self._files.get(argument)

    def _ask(self, question, argument):
        note = [question, argument, None]  # None stays if the answer is a failure
        self.asked.append(note)
        answer = self._answer(question, argument)
        note[2] = _digest(answer)
        return answer

    def unchanged(self, asked):
        # Stop at the first difference: a new run might not ask the later questions.
        try:
            return all(seen and _digest(self._answer(q, arg)) == seen for q, arg, seen in asked)
        except BuildError:
            return False

    def read(self, path):
        text = self._ask("read", path)
        if text is None:
            raise FileNotFoundError(path)
        return text

    def exists(self, path):
        return self._ask("exists", path)

    def glob(self, pattern):
        return self._ask("glob", pattern)

    def need(self, target):
        return self._ask("need", target)
