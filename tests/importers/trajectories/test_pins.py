import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from tarebench.core.errors import InputError
from tarebench.importers.trajectories import Pin, Pins, fetch, load_pins, pins

BODY = b'{"history": []}'


@pytest.fixture
def pinned(tmp_path, monkeypatch):
    """A pin of a file that a loopback server holds, and that file."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (served := tmp_path / "run.traj").write_bytes(BODY)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/run.traj"
        yield Pins(credit="", files=[Pin(url=url, sha256=hashlib.sha256(BODY).hexdigest())]), served
        server.shutdown()


def test_a_cached_file_is_not_downloaded_again_unless_it_was_damaged(pinned, tmp_path):
    wanted, served = pinned
    [file] = fetch(wanted, tmp_path / "cache")
    file.write_bytes(b"damaged")
    assert fetch(wanted, tmp_path / "cache")[0].read_bytes() == BODY
    served.unlink()
    assert fetch(wanted, tmp_path / "cache") == [file]


@pytest.mark.parametrize(
    ("body", "message"),
    [(b"{}", "not the pinned"), (BODY * 9, "over the limit"), (None, "not be downloaded")],
)
def test_a_changed_huge_or_missing_file_is_refused_and_not_kept(pinned, tmp_path, monkeypatch, body, message):
    wanted, served = pinned
    monkeypatch.setattr(pins, "MAX_FILE_BYTES", 100)
    served.write_bytes(body) if body else served.unlink()
    with pytest.raises(InputError, match=message):
        fetch(wanted, tmp_path / "cache")
    assert not (tmp_path / "cache").exists()


def test_the_shipped_pin_is_that_of_the_real_file(data):
    [pin] = load_pins("tau_bench").only("gpt-4o-airline.json").files
    assert pin.sha256 == hashlib.sha256((data / "tau-bench" / pin.name).read_bytes()).hexdigest()
    assert len(load_pins("swe_agent").files) == 120


def test_a_mistyped_list_or_file_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'tau_bench'"):
        load_pins("tau-bench")
    with pytest.raises(InputError, match=r"Did you mean 'gpt-4o-retail\.json'"):
        load_pins("tau_bench").only("gpt-4o-retail")
