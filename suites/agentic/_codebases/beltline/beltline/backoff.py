"""When to try a job again."""

NOT_RUNNABLE = (126, 127)


def should_retry(code, attempt, retries):
    """Tell whether another attempt follows this one (attempts count from 1).

    A job gets `retries` attempts after its first. Success (0) is not retried, and neither are
    the shell's exit codes for a command that cannot be run, 126 and 127.
    """
    return code != 0 and code not in NOT_RUNNABLE and attempt <= retries


def delay(attempt, first=2, cap=60):
    """Seconds to wait after an attempt: `first`, doubling each time, never above `cap`."""
    return min(first * 2 ** (attempt - 1), cap)
