"""The flags that a task's prompt may carry, and the warning that a paid run gives of them."""

from collections.abc import Sequence

from tarebench.core.task import Task
from tarebench.core.text import count, plain

THIN, LEAKS_FIX, OMITS_NAME = "thin", "leaks_fix", "omits_name"

_MEANINGS = {
    THIN: "says too little to work from",
    LEAKS_FIX: "gives the fix away",
    OMITS_NAME: "lacks a new name or text that the tests need",
}
_NAMED = 5


def warning(tasks: Sequence[Task]) -> str | None:
    if not (flagged := [task for task in tasks if task.prompt_flags]):
        return None
    lines = [f"Warning: the prompt may be unfair in {len(flagged):,} of {count(len(tasks), 'task')}."]
    for flag in dict.fromkeys(flag for task in flagged for flag in task.prompt_flags):
        names = [task.id for task in flagged if flag in task.prompt_flags]
        meaning = f" ({_MEANINGS[flag]})" if flag in _MEANINGS else ""
        more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
        lines.append(plain(f"  {flag}{meaning}: {', '.join(names[:_NAMED])}{more}"))
    lines.append(
        "A task that no arm can solve, or that every arm copies, costs money and shows little. To mend them, "
        "stop with Ctrl-C, edit `prompt` and `prompt_flags` in each task.yaml, and run with a new out=DIR."
    )
    return "\n".join(lines)
