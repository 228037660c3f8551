"""Times `tarebench ceiling` on made-up Claude Code transcripts, checks its total, and gives its peak memory.

python benchmarks/transcripts.py [--megabytes 1024]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

USAGE = {"input_tokens": 10, "cache_read_input_tokens": 40_000, "output_tokens": 200}
CALL_USD = (10 * 1 + 40_000 * 0.1 + 200 * 5) / 1e6
OUTPUT = "".join(f"{number:6}\tvalue = compute(value, {number})\n" for number in range(100))


def write(file: Path, size: int) -> int:
    """Each reply takes two lines, as Claude Code writes it. The last line is torn."""
    calls = 0
    with file.open("w") as stream:
        while stream.tell() < size:
            calls += 1
            name, head = f"{file.stem}-{calls}", {"sessionId": file.stem, "timestamp": "2026-12-01T12:00:00Z"}
            result = {"type": "tool_result", "tool_use_id": name, "content": OUTPUT}
            call = {"type": "tool_use", "id": name, "name": "Read", "input": {"file_path": "a.py"}}
            for block in ({"type": "text", "text": "Reading on."}, call):
                message = {"id": name, "model": "claude-haiku-4-5", "usage": USAGE, "content": [block]}
                message["stop_reason"] = "tool_use"
                print(json.dumps({**head, "type": "assistant", "message": message}), file=stream)
            print(json.dumps({**head, "type": "user", "message": {"content": [result]}}), file=stream)
        stream.write('{"type": "assi')
    return calls


def measure(megabytes: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        # Half is one file, so that reading a file whole would show.
        sizes = [megabytes << 19, *[(megabytes << 19) // 100] * 100]
        calls = sum(write(Path(folder, f"{number}.jsonl"), size) for number, size in enumerate(sizes))
        began, command = time.perf_counter(), [sys.executable, "-m", "tarebench", "ceiling", folder, "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
            output = child.stdout.read()
            used = os.wait4(child.pid, 0)[2]
    found = json.loads(output)
    assert found["calls"] == calls
    assert abs(found["spend_usd"] - calls * CALL_USD) < 1e-5
    assert found["skipped"] == {"torn lines": len(sizes)}
    print(
        f"{megabytes:,} MiB, {calls:,} calls: {time.perf_counter() - began:.1f} s, of which "
        f"{used.ru_utime + used.ru_stime:.1f} s on a processor; peak memory {used.ru_maxrss / 1024:.0f} MiB"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1024)
    for size in (1, parser.parse_args().megabytes):
        measure(size)
