"""Runs hidden tests inside the grading sandbox: python -I run.py RUNNER FILE... with a mark on stdin.

Success is the mark on the last line, never the exit status, which the code under test could set.
Only the standard library is needed, unless RUNNER is pytest.
"""

from __future__ import annotations

import importlib.util
import sys
import unittest
from pathlib import Path
from typing import Any


def run_unittest(files: list[str]) -> bool:
    suite = unittest.TestSuite()
    for number, file in enumerate(files):
        spec = importlib.util.spec_from_file_location(
            f"hidden_{number}_{Path(file).stem}", Path(file).resolve()
        )
        assert spec and spec.loader
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        suite.addTests(unittest.TestLoader().loadTestsFromModule(module))
    expected = suite.countTestCases()
    if not expected:
        print("No unittest.TestCase was found. For plain test functions, set `runner: pytest` in task.yaml.")
    result = unittest.TextTestRunner(stream=sys.stdout, verbosity=2).run(suite)
    return result.wasSuccessful() and result.testsRun == expected > 0 and not result.skipped


def run_pytest(files: list[str]) -> bool:
    import pytest

    class Tally:
        """Code under test can raise a skip, or end the session with status 0."""

        expected = passed = 0

        def pytest_collection_finish(self, session: Any) -> None:
            self.expected = len(session.items)

        def pytest_runtest_logreport(self, report: Any) -> None:
            self.passed += report.when == "call" and (report.passed or hasattr(report, "wasxfail"))

    tally = Tally()
    status = pytest.main(["-rA", "-p", "no:cacheprovider", "--", *files], plugins=[tally])
    return status == 0 and tally.passed >= tally.expected > 0


def main() -> None:
    mark = sys.stdin.read()
    sys.dont_write_bytecode = True
    # Last, so that no file of the agent's stands in for the test framework.
    sys.path += [str(Path.cwd()), str(Path.cwd() / "src")]
    if {"unittest": run_unittest, "pytest": run_pytest}[sys.argv[1]](sys.argv[2:]):
        print(f"\n{mark}", file=sys.__stdout__, flush=True)


if __name__ == "__main__":
    main()
