"""The command line."""

import argparse
import sys
from pathlib import Path

from . import config, planner, report, runner, shell
from .errors import BeltError


def main(argv=None):
    parser = argparse.ArgumentParser(prog="beltline")
    parser.add_argument("command", choices=["plan", "run"])
    parser.add_argument("pipeline", type=Path)
    parser.add_argument("--workers", type=int, default=1)
    args = parser.parse_args(argv)
    try:
        jobs = config.load(args.pipeline.read_text(encoding="utf-8"))
        if args.command == "plan":
            print(report.timetable(planner.plan(jobs, args.workers)))
            return 0
        results = runner.run(jobs, shell.execute)
    except (BeltError, OSError) as error:
        print(f"beltline: {error}", file=sys.stderr)
        return 2
    print(report.summary(results))
    return int(any(result.status == "failed" for result in results.values()))
