"""Undo for a text field."""


class History:
    def __init__(self, text=""):
        self._states = [text]

    @property
    def text(self):
        return self._states[-1]

    def edit(self, text):
        self._states.append(text)

    def undo(self):
        """Step back if possible, and return the current text."""
        if len(self._states) > 1:
            self._states.pop()
        return self.text
