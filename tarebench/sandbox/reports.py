"""Reading test runners' reports into one outcome for each test, under a name that is stable over runs."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Literal
from xml.etree import ElementTree

from tarebench.core.models import Json

Outcome = Literal["passed", "failed", "skipped"]
Seen = Iterator[tuple[str, Outcome]]
_WORST_LAST: tuple[Outcome, ...] = ("passed", "skipped", "failed")


def merge(seen: Iterable[tuple[str, Outcome]]) -> dict[str, Outcome]:
    """Tests that share a name pass only together. A report that breaks off counts as far as it goes."""
    tests: dict[str, Outcome] = {}
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError, ElementTree.ParseError):
        for name, outcome in seen:
            tests[name] = max(outcome, tests.get(name, outcome), key=_WORST_LAST.index)
    return tests


def _cases(report: bytes) -> Iterator[tuple[str, str, Outcome]]:
    for document in filter(bytes.strip, report.split(b"\0")):
        root = ElementTree.fromstring(document.strip())
        suites = {case: suite.get("name", "") for suite in root.iter("testsuite") for case in suite}
        for case in root.iter("testcase"):
            tags = {child.tag for child in case}
            outcome: Outcome = "skipped" if "skipped" in tags or case.get("status") == "notrun" else "passed"
            group = case.get("classname") or suites.get(case, "")
            yield group, case.get("name", ""), "failed" if tags & {"failure", "error"} else outcome


def junit(report: bytes, files: Sequence[str]) -> Seen:
    """Any number of JUnit XML files, with a NUL between them."""
    for group, name, outcome in _cases(report):
        yield f"{group}::{name}" if group else name, outcome


def pytest(report: bytes, files: Sequence[str]) -> Seen:
    """Its JUnit XML writes a file as a dotted name. This gives back pytest's own ids."""
    modules = {file.removesuffix(".py").replace("/", ".") + ".": file for file in files}
    for group, name, outcome in _cases(report):
        # A file that cannot be imported is a case whose name is the module's.
        dotted, last = (f"{name}.", []) if group == "pytest" else (f"{group}.", [name])
        module = max((module for module in modules if dotted.startswith(module)), key=len, default="")
        classes = dotted.removeprefix(module).split(".")
        yield "::".join(filter(None, [modules.get(module), *classes, *last])), outcome


def jest(report: bytes, files: Sequence[str]) -> Seen:
    """The JSON of jest, which vitest writes too."""
    for file in json.loads(report)["testResults"]:
        if file["status"] == "failed" and not file["assertionResults"]:
            yield file["name"], "failed"
        for test in file["assertionResults"]:
            titles = " > ".join(filter(None, [*test["ancestorTitles"], test["title"]]))
            status = test["status"]
            yield f"{file['name']}::{titles}", status if status in ("passed", "failed") else "skipped"


def _events(report: bytes) -> Iterator[Json]:
    for line in report.splitlines():
        if line.startswith(b"{"):
            yield json.loads(line)


def lines(report: bytes, files: Sequence[str]) -> Seen:
    """What our reporters for mocha and node:test write."""
    for test in _events(report):
        yield "::".join(filter(None, [test.get("file"), " > ".join(test["titles"])])), test["outcome"]


def go(report: bytes, files: Sequence[str]) -> Seen:
    """The events of `go test -json`. A test that starts and never ends, as in a panic, has failed."""
    outcomes: dict[str, Outcome] = {"run": "failed", "pass": "passed", "fail": "failed", "skip": "skipped"}
    tests: dict[str, Outcome] = {}
    for event in _events(report):
        if event.get("Test") and event["Action"] in outcomes:
            tests[f"{event['Package']}::{event['Test']}"] = outcomes[event["Action"]]
    yield from tests.items()


def go_log(report: bytes) -> str:
    """What `go test -v` would have printed."""
    said = []
    with suppress(ValueError):
        for event in _events(report):
            said.append(str(event.get("Output", "")))
    return "".join(said)
