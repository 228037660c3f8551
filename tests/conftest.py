"""The tests' marks and order, and fixtures for what a machine may lack.

Under TAREBENCH_TEST_STRICT a skip is a failure.
"""

import os
import secrets
from collections import Counter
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
    "tests.support.engines",
    "tests.support.grading",
    "tests.support.extensions",
    "tests.support.programs",
    "tests.support.clouds",
]

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")

_VENDORS = ("ANTHROPIC_", "CLAUDE", "OPENAI_", "OPENROUTER_", "AWS_", "GOOGLE_", "CLOUDSDK_", "CLOUD_ML_")
for name in [name for name in os.environ if name.startswith(_VENDORS)]:
    del os.environ[name]
# Or a cloud's library that finds no credentials would ask a metadata server for them.
os.environ |= {"AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the tests that need Docker, and start the longest files first so that workers end together."""
    weights = Counter()
    for item in items:
        if _needs_docker(item):
            item.add_marker("docker")
        if item.get_closest_marker("installs"):
            weights[item.path] += 100
        elif item.get_closest_marker("docker") or item.get_closest_marker("slow"):
            weights[item.path] += 1
    items.sort(key=lambda item: -weights[item.path])


def _needs_docker(item):
    """`sandboxes` and `experiment` ask for the `docker` fixture only once they run, if they need it."""
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    if kind := parameters.get("sandboxes") or (
        "experiment" in item.fixturenames and parameters.get("sandbox")
    ):
        return kind == "docker"
    return not {"docker", "experiment"}.isdisjoint(item.fixturenames)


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
def docker(shared_builds):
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
