"""Call something again when it fails."""

import time


class PermanentError(OSError):
    """Marks a failure that trying again will not cure."""


def retry(call, attempts=3, on=(OSError,), delay=1, sleep=time.sleep):
    """Call up to `attempts` times, doubling the wait after each failure."""
    for attempt in range(attempts):
        try:
            return call()
        except on:
            sleep(delay * 2**attempt)
