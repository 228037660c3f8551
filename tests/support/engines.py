"""The tests' engine as a remote one: behind TLS on a TCP port, and named by a Docker context."""

import asyncio
import hashlib
import json
import shutil
import ssl
import subprocess
import threading
from contextlib import closing, suppress
from types import SimpleNamespace

import certifi
import pytest


def use_context(monkeypatch, folder, name, host):
    """Write what `docker context create` and `docker context use` write. Returns the folder for its keys."""
    digest = hashlib.sha256(name.encode()).hexdigest()
    (meta := folder / "contexts/meta" / digest).mkdir(parents=True)
    endpoints = {"docker": {"Host": host, "SkipTLSVerify": False}}
    (meta / "meta.json").write_text(json.dumps({"Name": name, "Metadata": {}, "Endpoints": endpoints}))
    (folder / "config.json").write_text(json.dumps({"currentContext": name}))
    monkeypatch.setenv("DOCKER_CONFIG", str(folder))
    for variable in ("DOCKER_HOST", "DOCKER_CONTEXT"):
        monkeypatch.delenv(variable, raising=False)
    return folder / "contexts/tls" / digest / "docker"


@pytest.fixture
def remote_engine(docker, monkeypatch, tmp_path_factory):
    """`.created` holds each request that made a container, to show what it was given."""
    folder, engine, created = tmp_path_factory.mktemp("remote"), docker.engine, []
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem"
    command += " -out cert.pem -subj /CN=engine -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=folder / "cert.pem")
    tls.load_cert_chain(folder / "cert.pem", folder / "key.pem")
    tls.verify_mode = ssl.CERT_REQUIRED

    async def copy(reader, writer):
        with closing(writer), suppress(OSError):
            while data := await reader.read(1 << 18):
                if b'"HostConfig"' in data and data.startswith((b'{"Hostname"', b"POST ")):
                    created.append(json.loads(data[data.index(b"{") :]))
                writer.write(data)
                await writer.drain()

    async def join(reader, writer):
        from_engine, to_engine = await asyncio.open_connection(sock=engine.connect())
        with suppress(asyncio.CancelledError):
            await asyncio.gather(copy(reader, to_engine), copy(from_engine, writer))

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        server = runner.run(asyncio.start_server(join, "127.0.0.1", 0, ssl=tls))
        host, loop = f"tcp://127.0.0.1:{server.sockets[0].getsockname()[1]}", runner.get_loop()
        keys = use_context(monkeypatch, folder, "remote", host)
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", certifi.where())
        keys.mkdir(parents=True)
        for source, name in (("cert", "ca"), ("cert", "cert"), ("key", "key")):
            shutil.copy(folder / f"{source}.pem", keys / f"{name}.pem")
        (thread := threading.Thread(target=loop.run_forever)).start()
        yield SimpleNamespace(host=host, created=created)
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        server.close()


def assert_shares_nothing(engine):
    """No container had a network, or a path of the engine's host."""
    given = [request["HostConfig"] for request in engine.created if request.get("OpenStdin")]
    assert {config["NetworkMode"] for config in given} == {"none"}
    assert {mount["Type"] for config in given for mount in config.get("Mounts") or ()} == {"volume"}
    assert not any(config.get("Binds") for config in given)
