"""Fixtures for what a machine may lack. Under TAREBENCH_TEST_STRICT a skip is a failure."""

import os
import secrets
from pathlib import Path

import pytest
from hypothesis import settings

from tarebench.core.errors import InputError
from tarebench.sandbox import SANDBOXES

pytest_plugins = [
    "tests.support.rows",
    "tests.support.runs",
    "tests.support.standins",
    "tests.support.building",
    "tests.support.programs",
]

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")

for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "CLAUDE"))]:
    del os.environ[name]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _strictly((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _strictly((yield))


def _strictly(report):
    if report.skipped and os.environ.get("TAREBENCH_TEST_STRICT"):
        report.outcome, report.longrepr = "failed", f"Nothing may be skipped here: {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def data():
    """The folder of outside data: SWE-bench rows, published results and recorded trajectories."""
    if not os.environ.get("TAREBENCH_TEST_DATA"):
        pytest.skip("needs outside data: set TAREBENCH_TEST_DATA")
    return Path(os.environ["TAREBENCH_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def docker():
    """Started Docker sandboxes, with a label of their own."""
    sandboxes = SANDBOXES.build({"kind": "docker"})
    try:
        sandboxes.check()
    except InputError:
        pytest.skip("needs a Docker engine")
    sandboxes.start(f"test-{secrets.token_hex(4)}", [])
    yield sandboxes
    sandboxes.close()


@pytest.fixture(params=["local", "docker"])
def sandboxes(request):
    """Each kind of sandbox in turn."""
    return (
        request.getfixturevalue("docker") if request.param == "docker" else SANDBOXES.build({"kind": "local"})
    )
