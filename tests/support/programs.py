"""Experiments written as a user writes them, with small stand-ins for agents and tools."""

import pytest
import yaml

from tarebench.traces import read_trace

# One call to the model through whatever the sandbox offers.
CALL = """
import json, os, urllib.error, urllib.request
def call(key=os.environ["ANTHROPIC_API_KEY"], headers={}, text="Hello", **more):
    body = {"model": os.environ["MODEL"], "max_tokens": 500, "messages": [{"role": "user", "content": text}]}
    request = urllib.request.Request(
        os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages",
        json.dumps(body | more).encode(),
        {"x-api-key": key, "content-type": "application/json", **headers},
    )
    try:
        return urllib.request.urlopen(request).status
    except urllib.error.HTTPError as error:
        return error.code
"""
TASK = {
    "suite/rename/task.yaml": "prompt: Rename the constant LIMT to LIMIT in limits.py.\n",
    "suite/rename/repo/limits.py": "LIMT = 3\n",
    "suite/rename/solution/limits.py": "LIMIT = 3\n",
    "suite/rename/hidden/test_hidden.py": "import unittest, limits\nclass Test(unittest.TestCase):\n"
    "    def test_it(self):\n        assert limits.LIMIT == 3\n",
}


def sent_requests(result, arm, upstream=False):
    """As the agent sent them, or as the provider got them."""
    [path] = (result.run.path / "traces" / arm).iterdir()
    trace = read_trace(path)
    return [each.request for each in (trace.calls if upstream else trace.sent).values()]


@pytest.fixture
def experiment(run, tmp_path, request):
    """Runs a control and `arms` on one task, which the simulated model solves."""

    def command(arms, *overrides, files=(), sandbox="docker", **settings):
        for name, text in dict(files).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
            (tmp_path / name).chmod(0o755)
        written = {"arms": {"control": {}, **arms}, "suite": {"limit": 1}, **settings}
        folder = tmp_path / "conf/experiment"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "mine.yaml").write_text("# @package _global_\n" + yaml.safe_dump(written, sort_keys=False))
        building = request.getfixturevalue("building") if sandbox == "docker" else []
        paid = any(override.startswith("provider=") for override in overrides)
        free = [] if paid else ["provider=simulated", "provider.solve_chance=1"]
        result = run(*free, *building, *overrides, experiment="mine", sandbox=sandbox)
        result.by_arm = {outcome.trial.arm: outcome for outcome in result.outcomes}
        result.calls_of = lambda arm: [call for call in result.calls if call.trial.arm == arm]
        return result

    return command


# A stand-in for rtk, which answers as its users report: 0 or 3 with a replacement, and 1 without.
RTK = """#!/bin/sh
[ "$1" = rewrite ] || { "$@" | head -n 3; echo "[short""ened]"; exit; }
echo 'a warning' >&2
case "$2" in "git "*) echo "rtk $2"; exit 3;; esac
exit 1
"""
