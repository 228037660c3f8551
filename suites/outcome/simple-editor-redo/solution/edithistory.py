"""Undo for a text field."""


class History:
    def __init__(self, text="", limit=None):
        # The object gives each step an identity apart from its text.
        self._states = [(text, object())]
        self._undone = []
        self._limit = limit
        self.mark_saved()

    @property
    def text(self):
        return self._states[-1][0]

    @property
    def modified(self):
        return self._states[-1] is not self._saved

    def mark_saved(self):
        self._saved = self._states[-1]

    def edit(self, text):
        if text == self.text:
            return
        self._undone.clear()
        self._states.append((text, object()))
        if self._limit is not None:
            del self._states[: -self._limit - 1]

    def redo(self):
        if self._undone:
            self._states.append(self._undone.pop())
        return self.text

    def undo(self):
        """Step back if possible, and return the current text."""
        if len(self._states) > 1:
            self._undone.append(self._states.pop())
        return self.text
