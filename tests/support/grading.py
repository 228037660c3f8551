"""A SWE-bench task whose tests can be replaced, and the containers that grading it leaves."""

import secrets

import pytest

from tarebench.tasks import SUITES


@pytest.fixture(scope="module")
def flask(standins):
    spec = {
        "kind": "swebench",
        "name": "s",
        "path": standins,
        "only": ["pallets__flask-4992"],
        "grader": {"kind": "swebench"},
    }
    return SUITES.build(spec).load()[0]


def scripted(task, script):
    return task.model_copy(update={"answers": task.answers | {"eval_script": script}})


@pytest.fixture
def owner():
    return f"test-{secrets.token_hex(4)}"


@pytest.fixture
def containers(docker, owner):
    return lambda: [
        c["Id"] for c in docker.client.api.containers(all=True, filters={"label": f"tarebench.run={owner}"})
    ]
