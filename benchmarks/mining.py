"""Times a search of a whole made-up history for candidates, checks their number, and gives the peak memory.

python benchmarks/mining.py FOLDER [--commits 50000] [--megabytes 500]

The repository is made in FOLDER, unless it is there from an earlier run. Memory is read from /proc.
"""

import argparse
import os
import random
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from tarebench.tasks.mining.commits import Search, find_candidates
from tarebench.tasks.mining.history import Repository

MODULES, LINES = 2000, 100


def make(folder: Path, commits: int, megabytes: int) -> None:
    """Of ten commits, two are a fix and its merge, two are fixes, four change only code, and two add data."""
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", folder], check=True)
    chance, edits = random.Random(0), Counter()

    def module(kind: str, number: int) -> tuple[str, bytes]:
        path = f"{kind}/part{number % 50}/{kind}_{number}.py"
        edits[path] += 1
        lines = (f"def f{n}(value):\n    return value * {number} + {n}\n" for n in range(LINES + edits[path]))
        return path, "".join(lines).encode()

    with subprocess.Popen(["git", "-C", folder, "fast-import", "--quiet"], stdin=subprocess.PIPE) as git:
        files = [module(kind, number) for kind in ("src", "test") for number in range(MODULES)]
        for number in range(commits):
            step, chosen = number % 10, chance.randrange(MODULES)
            message = f"Change {number}\n\n{'Some words about the change. ' * 10}"
            parents = f"from :{number}\n" if number else ""
            if step == 2:
                message = f"Merge pull request #{number} from someone/fix\n\n{message}"
                parents = f"from :{number - 1}\nmerge :{number}\n"
            elif step in (1, 3, 4):
                files = [module("src", chosen), module("test", chosen)]
            elif step in (8, 9):
                files = [(f"assets/{chosen % 100}.bin", chance.randbytes(megabytes * 5_000_000 // commits))]
            elif number:
                files = [module("src", chosen)]
            git.stdin.write(
                f"commit refs/heads/main\nmark :{number + 1}\n"
                f"committer t <t@localhost> {1_500_000_000 + number * 3600} +0000\n"
                f"data {len(message)}\n{message}\n{parents}".encode()
            )
            for path, data in files:
                git.stdin.write(f"M 644 inline {path}\ndata {len(data)}\n".encode() + data + b"\n")


def search(folder: Path, commits: int) -> None:
    began, found = time.perf_counter(), Counter()
    with Repository(folder) as repository:
        for candidate in find_candidates(repository, Search()):
            if not found:
                print(f"The first candidate came after {time.perf_counter() - began:.1f} s")
            found[candidate.rejection and candidate.rejection.reason] += 1
    assert found == {None: commits * 3 // 10, "part of a merged pull request": commits // 10}, found


def resident(pid: int) -> int:
    """The bytes of a process and its children, with mapped files."""
    with suppress(OSError):
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        return own + sum(
            map(resident, map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))
        )
    return 0


def measure(folder: Path, commits: int) -> None:
    began, peak = time.perf_counter(), 0
    child = subprocess.Popen([sys.executable, __file__, folder, f"--commits={commits}", "--search"])
    while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
        peak = max(peak, resident(child.pid))
        time.sleep(0.05)
    assert ended[1] == 0
    size = sum(file.stat().st_size for file in folder.rglob("*.pack"))
    print(
        f"{commits:,} commits in {size / 1e6:.0f} MB: {time.perf_counter() - began:.1f} s, "
        f"{ended[2].ru_utime + ended[2].ru_stime:.1f} CPU seconds, peak {peak / 1e6:.0f} MB"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--commits", type=int, default=50_000)
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--search", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if not args.folder.exists():
        make(args.folder, args.commits, args.megabytes)
    (search if args.search else measure)(args.folder, args.commits)
