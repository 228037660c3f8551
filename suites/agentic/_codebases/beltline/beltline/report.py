"""Results and plans as text."""

from collections import Counter

from . import durations


def summary(results):
    lines = [f"{result.status:8}{name}" for name, result in results.items()]
    counts = Counter(result.status for result in results.values())
    return "\n".join(
        [*lines, ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))]
    )


def timetable(times):
    return "\n".join(
        f"{name}: {durations.show(start)} to {durations.show(end)}"
        for name, (start, end) in times.items()
    )
