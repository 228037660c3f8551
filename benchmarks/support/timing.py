"""One command's time and peak memory."""

import os
import subprocess
import sys
import time


def timed(label: str, *arguments: str) -> None:
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "tarebench", *arguments], stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0
    seconds, cpu = time.perf_counter() - began, used.ru_utime + used.ru_stime
    print(f"{label}: {seconds:.1f} s, {cpu:.1f} s of CPU, {used.ru_maxrss / 1024:.0f} MB")
