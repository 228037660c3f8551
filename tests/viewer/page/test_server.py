"""Who the viewer's server answers, and the command that starts it."""

import json
import os
import signal
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from tarebench.viewer.reader import RunReader
from tarebench.viewer.server import ViewerServer

pytestmark = pytest.mark.slow
ROUTES = [
    "",
    "main.js",
    "site.css",
    "data/index",
    "data/totals",
    "data/trial?task=first&arm=control&repeat=0",
]


def get(address, **headers):
    parts = urlsplit(address)
    connection = HTTPConnection(parts.netloc)
    connection.request("GET", address.removeprefix(f"http://{parts.netloc}"), headers=headers)
    answer = connection.getresponse()
    answer.text = answer.read().decode()
    connection.close()
    return answer


@pytest.mark.parametrize("route", ROUTES)
def test_every_route_needs_the_token_and_a_local_host(server, marked_up, route):
    answer = get(server.address + route)
    assert answer.status == 200
    assert answer.headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
    assert answer.headers["Referrer-Policy"] == "no-referrer"
    with ViewerServer(RunReader(marked_up.path)) as other:
        another_token = urlsplit(other.address).path
    for start in ("/", "/%C3%A9%FF/", another_token, urlsplit(server.address).path[:-2] + "/"):
        assert get(server.url + start + route).status == 403
    for host in ("example.invalid", "localhost.example.invalid", ""):
        assert get(server.address + route, Host=host).status == 403
    assert get(server.address + route, Host="localhost:8000").status == 200


@pytest.mark.parametrize(
    ("route", "status"),
    [
        ("..%2Fserver.py", 404),
        ("../server.py", 403),
        ("manifest.json", 404),
        ("data/trial", 400),
        ("data/trial?task=first&arm=control&repeat=one", 400),
        ("data/trial?task=first&arm=control&repeat=0&attempt=9", 422),
        ("data/trial?task=../first&arm=control&repeat=0", 422),
        ("data/trial?task=first&arm=../traces/control&repeat=0", 422),
    ],
)
def test_an_address_names_a_trial_or_a_shipped_file_and_nothing_else(server, route, status):
    answer = get(server.address + route)
    assert (answer.status, answer.headers.get_content_type()) == (status, "text/plain")


def test_the_command_opens_the_address_that_it_prints_and_ends_on_ctrl_c(marked_up):
    with subprocess.Popen(
        [sys.executable, "-m", "tarebench", "view", marked_up.path],
        env=os.environ | {"BROWSER": "echo opened %s"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test runner in the background may ignore Ctrl-C, and its children would too.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            address = process.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            assert process.stdout.readline() == f"opened {address}\n"
            assert json.loads(get(f"{address}data/index").text)["arms"] == ["control", "truncate"]
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
        assert len(process.stderr.read().splitlines()) == 1


def test_a_folder_that_is_no_run_and_a_port_in_use_are_refused(cli, server, marked_up, monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    assert cli("view", "nowhere", "--no-browser").code == 2
    taken = cli("view", marked_up.path, "--no-browser", "--port", urlsplit(server.url).port)
    assert (taken.code, taken.out) == (2, "")
    assert "Choose another port." in taken.err
