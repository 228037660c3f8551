"""Pulls that fail, from a loopback registry or from a stand-in for the engine."""

import json
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from docker import DockerClient

from tarebench.core.endings import Ending
from tarebench.core.errors import Fault
from tarebench.sandbox.images import Images
from tarebench.sandbox.registry import registry_of
from tarebench.tasks import new

LIMIT = "You have reached your unauthenticated pull rate limit."


@contextmanager
def serving(answer):
    """`answer` gives the status and the body for a path."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def reply(self):
            status, pieces = answer(self.path)
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Transfer-Encoding", "chunked")
            self.send_header("Connection", "close")
            self.end_headers()
            for piece in pieces if self.command != "HEAD" else ():
                if piece is None:
                    return
                data = json.dumps(piece).encode() + b"\r\n"
                self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
            self.wfile.write(b"0\r\n\r\n")

        do_GET = do_HEAD = do_POST = reply

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.fixture(autouse=True)
def no_login(monkeypatch, tmp_path):
    (tmp_path / "config.json").write_text("{}")
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))


@pytest.mark.parametrize(
    ("said", "ending", "fix"),
    [
        (
            "failed to register layer: write /opt/a: no space left on device",
            Ending.INTERRUPTED,
            "keep_images",
        ),
        (f"toomanyrequests: {LIMIT}", Ending.USAGE_LIMIT, "`docker login`"),
        ("failed to register layer: lchown /testbed/build: invalid argument", Ending.ENGINE_FAULT, "subuid"),
        ("potentially insufficient UIDs or GIDs available (requested 197609)", Ending.ENGINE_FAULT, "subuid"),
        ("unexpected EOF", Ending.ENGINE_FAULT, ""),
        (None, Ending.ENGINE_FAULT, "broke off"),
    ],
)
def test_an_error_inside_the_stream_is_the_one_shown(said, ending, fix):
    def engine(path):
        if "/images/create" in path:
            return 200, [{"status": "Pulling fs layer"}, said and {"error": said}]
        return 404, [{"message": "No such image: a/b"}]

    with (
        serving(engine) as host,
        closing(DockerClient(f"tcp://{host}", version="1.41")) as client,
        pytest.raises(Fault) as caught,
    ):
        Images(client, "linux/amd64", None).id("a/b")
    assert caught.value.ending == ending
    assert (said or "") in caught.value.detail and fix in caught.value.detail


def test_a_limit_on_pulls_stops_the_run_and_drops_nothing(docker, run, tmp_path):
    def registry(path):
        return (
            (200, [{}])
            if path == "/v2/"
            else (429, [{"errors": [{"code": "TOOMANYREQUESTS", "message": LIMIT}]}])
        )

    new.from_template(task := tmp_path / "task")
    options = (f"suite.path={task}", "arms.truncate=null", "repeats=1")
    with serving(registry) as host:
        with (task / "task.yaml").open("a") as spec:
            spec.write(f"\nimage: {host}/task:1\n")
        stopped = run(*options, sandbox="docker")
    assert stopped.code == 1 and LIMIT in stopped.err and f"docker login {host}" in stopped.err
    assert {(one.ending, one.dropped) for one in stopped.outcomes} == {(Ending.USAGE_LIMIT, False)}
    docker.client.api.tag(docker.default_image, f"{host}/task", "1")
    try:
        resumed = run(*options, sandbox="docker")
    finally:
        docker.client.images.remove(f"{host}/task:1")
    assert resumed.code == 0 and sum(not one.ending.is_fault for one in resumed.outcomes) == 2


def test_a_name_says_its_registry():
    names = (
        "debian:12",
        "swebench/sweb.eval.x86_64.a:latest",
        "index.docker.io/a/b",
        "localhost/a",
        "b.test:1/a",
    )
    assert list(map(registry_of, names)) == ["docker.io"] * 3 + ["localhost", "b.test:1"]
