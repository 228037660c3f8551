"""The list and its saved form."""

import json
from dataclasses import asdict, dataclass
from datetime import date

from .repeat import RULES, following


@dataclass
class Task:
    title: str
    due: date
    repeat: str | None = None


class TodoList:
    def __init__(self):
        self._tasks = {}
        self._last = 0

    def __len__(self):
        return len(self._tasks)

    def add(self, title, due, repeat=None):
        if not title.strip():
            raise ValueError("a task needs a title")
        if repeat is not None and repeat not in RULES:
            raise ValueError(f"unknown repeat rule: {repeat}")
        self._last += 1
        self._tasks[self._last] = Task(title.strip(), date.fromisoformat(due), repeat)
        return self._last

    def due(self, number):
        return self._tasks[number].due.isoformat()

    def complete(self, number):
        task = self._tasks[number]
        if task.repeat is None:
            del self._tasks[number]
        else:
            task.due = following(task.due, task.repeat)

    def overdue(self, today):
        """List the titles due before today, oldest first."""
        late = [task for task in self._tasks.values() if task.due < date.fromisoformat(today)]
        return [task.title for task in sorted(late, key=lambda task: task.due)]

    def dump(self):
        tasks = {number: asdict(task) for number, task in self._tasks.items()}
        return json.dumps({"last": self._last, "tasks": tasks}, default=str)

    @classmethod
    def load(cls, text):
        saved = json.loads(text)
        result = cls()
        result._last = saved["last"]
        for number, fields in saved["tasks"].items():
            fields["due"] = date.fromisoformat(fields["due"])
            result._tasks[int(number)] = Task(**fields)
        return result
