"""A browser, and a run whose model writes markup wherever it can."""

import json
import shutil
from types import SimpleNamespace

import pytest

from tarebench.cli import main
from tarebench.tasks import new
from tarebench.viewer.reader import RunReader
from tarebench.viewer.server import ViewerServer
from tests.support.upstream import Upstream, call, message, usage

MARKUP = "<img src=x onerror=alert(1)></pre><script>alert(2)</script><b>&amp;"
COMMANDS = [
    f"seq 200; echo '{MARKUP}'; seq 9000",
    f"printf '\\033[2J\\342\\200\\256{MARKUP}' | tee page.html",
    "echo 'from statistics import median' > averages.py",
]


def answer(request):
    """It fixes the task only if it saw all of the first output. Its third call misses the cache."""
    turn = sum(each["role"] == "assistant" for each in request["messages"])
    script = COMMANDS[:2] if "characters cut" in json.dumps(request) else COMMANDS
    calls = [call("bash", turn, command=command) for command in script[turn : turn + 1]]
    read = 0 if turn == 2 else 5000 * turn
    tokens = usage(read=read, short=5000 * (turn + 1) - read, long=0, output=20 * len(script))
    return message({"type": "text", "text": MARKUP}, *calls, usage=tokens)


@pytest.fixture(scope="session")
def marked_up(tmp_path_factory):
    """The run: the tasks `first` and `second`, in the arms `control` and `truncate`."""
    folder = tmp_path_factory.mktemp("marked_up")
    for name in ("first", "second"):
        new.from_template(folder / "suite" / name)
    with Upstream(answer) as upstream, pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANTHROPIC_API_KEY", "sk-dummy-key")
        fixed = "run +experiment=quickstart arms.aa=null sandbox=local provider=anthropic budget_usd=10"
        own = [f"provider.base_url={upstream.url}", f"suite.path={folder}/suite", f"out={folder}/run"]
        assert main([*fixed.split(), "limits.cost_usd=2", *own]) == 0
    return SimpleNamespace(path=folder / "run", markup=MARKUP)


@pytest.fixture(scope="session")
def server(marked_up):
    with ViewerServer(RunReader(marked_up.path)) as serving:
        yield serving


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright")
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on PATH")
    with playwright.sync_playwright() as driver:
        playwright.expect.set_options(timeout=30_000)
        yield driver.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.fixture
def tab(browser):
    """A tab that may show no error or dialog, and may ask only the address that it first opened.

    A test with a server of its own closes the tab first, or a request under way would fail.
    """
    page, noise, requests = browser.new_page(), [], []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda found: noise.append(str(found)))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    page.close()
    assert noise == []
    assert [url for url in requests if not url.startswith(requests[0].partition("#")[0])] == []
