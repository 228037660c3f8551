"""A proxy is waited for until it is ready."""

import socket
import sys

import pytest

from tarebench.core.errors import InputError
from tarebench.interventions import INTERVENTIONS
from tarebench.proxies.host import running

UNUSED_UPSTREAM = "http://127.0.0.1:9"


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def file_server(folder, **settings):
    command = f"echo Starting.; {sys.executable} -m http.server -b 127.0.0.1 -d {folder} $PORT"
    return INTERVENTIONS.build({"kind": "proxy", "command": command, "health": "/ready", **settings})


def test_a_proxy_is_ready_once_its_health_path_answers(tmp_path, port):
    (tmp_path / "ready").touch()
    with running(file_server(tmp_path), port, UNUSED_UPSTREAM), socket.socket() as client:
        assert client.connect_ex(("127.0.0.1", port)) == 0


def test_an_open_port_is_not_enough_if_the_health_path_fails(tmp_path, port):
    with pytest.raises(InputError, match=r"was not ready within 1 s: \S"):
        running(file_server(tmp_path, start_s=1), port, UNUSED_UPSTREAM).__enter__()
