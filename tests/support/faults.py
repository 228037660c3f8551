"""A run in a process of its own, and the check that a fault lost nothing."""

import subprocess
import sys
from collections import Counter

FIX = "printf 'from statistics import median\\n' > averages.py"


def start(tmp_path, *overrides, **options):
    command = [
        sys.executable,
        "-m",
        "suites.run",
        "+experiment=quickstart",
        f"out={tmp_path}/out",
        *overrides,
    ]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options)


def assert_nothing_lost(result, upstream, trials=8):
    graded = Counter(outcome.trial for outcome in result.outcomes if outcome.solved)
    assert result.code == 0 and list(graded.values()) == [1] * trials
    assert len(result.calls) >= len(upstream.seen)
    assert result.summary["spend_usd"] - 1e-9 <= upstream.dollars <= result.summary["spend_upper_usd"] + 1e-9
