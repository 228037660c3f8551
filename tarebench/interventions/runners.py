"""Reading the output of test runners: which lines tell of passing tests, and whether all passed."""

import re

_PASSED = re.compile(
    r"\.\.\. ok$|^\S+::.+ PASSED( +\[ *\d+%\])?$|^(\[gw\d+\] \[ *\d+%\] )?PASSED \S+::|^\S* ?\.+ +\[ *\d+%\]$"
    r"|^\s*(--- PASS:|[✓✔√] |ok \d+ |PASS +(\S+[./]|\[))|^ok +\t|^\? +\t.*\[no test files\]$"
)
_GO_TEST = re.compile(r"=== (?:RUN|PAUSE|CONT|NAME) +(\S+)")
_GO_RESULT = re.compile(r"\s*--- (PASS|FAIL|SKIP): (\S+)")
_GO_LOG = re.compile(r"\s+\S+\.go:\d+: ")
_PYTEST_SECTION = re.compile(r"=+ (.+) =+$")
_SUCCESS = re.compile(r"\b\d+ pass(ed|ing)\b|^(OK|PASS)( \(.*\))?$|^ok +\t|BUILD SUCCESS")
_FAILURE = re.compile(r"fail|error|panic|traceback|exception|fatal|^\s*(not ok|[✕✗✖×●])", re.IGNORECASE)
_NONE_FAILED = re.compile(r"\b0 (failed|failures|errors)|\b(failures|errors|fail)[:= ] ?0\b", re.IGNORECASE)


def passing(lines: list[str]) -> list[bool]:
    """For each line, whether it is known to be about a test that passed."""
    lines = [line.rstrip("\r") for line in lines]
    results = [found.groups() for line in lines if (found := _GO_RESULT.match(line))]
    failed = {name for result, name in results if result != "PASS"}
    # A parent's set-up may explain its subtest's failure, but then the parent fails too.
    passed = {name for _, name in results} - failed
    marks, go_test, section = [], None, ""
    for line in lines:
        if started := _GO_TEST.match(line):
            go_test = started[1]
        elif _GO_RESULT.match(line):
            go_test = None
        elif heading := _PYTEST_SECTION.match(line):
            section = heading[1]
        if started or _GO_LOG.match(line):
            marks.append(go_test in passed)
        else:
            # What a failing test printed may look like a pass.
            marks.append(section not in ("FAILURES", "ERRORS") and _PASSED.search(line) is not None)
    return marks


def all_passed(lines: list[str]) -> bool:
    """Whether the runner says so. Output that was cut short, or is not understood, may hide a failure."""
    rest = (line for line, mark in zip(lines, passing(lines), strict=True) if not mark)
    return any(map(_SUCCESS.search, lines)) and not any(
        _FAILURE.search(_NONE_FAILED.sub("", line)) for line in rest
    )
