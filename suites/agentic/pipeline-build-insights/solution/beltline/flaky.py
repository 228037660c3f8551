"""Jobs that fail for no reason."""

from collections import Counter


def rank(history, min_runs=3):
    rows = [
        (commit, name, result)
        for commit, results in history
        for name, result in results.items()
        if result.status in ("passed", "failed")
    ]
    passes = {(commit, name) for commit, name, result in rows if result.status == "passed"}
    runs = Counter(name for _, name, _ in rows)
    flaky = Counter(
        name
        for commit, name, result in rows
        if (result.attempts > 1 if result.status == "passed" else (commit, name) in passes)
    )
    found = [(name, count, runs[name]) for name, count in flaky.items() if runs[name] >= min_runs]
    return sorted(found, key=lambda row: (-row[1] / row[2], row[0]))
