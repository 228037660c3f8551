"""Every page, in a real browser."""

import shutil
from pathlib import Path
from urllib.parse import urldefrag, urlparse
from urllib.request import url2pathname

import pytest

playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright")

INSPECT = """() => {
  const all = selector => [...document.querySelectorAll(selector)];
  all("details").forEach(each => each.open = true);
  const wide = document.documentElement.clientWidth, box = each => each.getBoundingClientRect();
  const labels = svg => [...svg.querySelectorAll("text")].map(box).filter(each => each.width);
  return {
    links: [...new Set(all("a").map(each => each.href))],
    ids: all("[id]").map(each => each.id),
    faults: {
      overflow: document.documentElement.scrollWidth > wide,
      markup: all("script, img, b, iframe").length,
      chartsWithNoText: all("svg:not(svg svg, [aria-hidden], [role=img][aria-label])").length,
      figuresWithNoRung: all(".figure:not([data-rung][href$='#data'])").length,
      tinyLabels: all("svg").flatMap(labels).filter(each => each.height < 11).length,
      cutLabels: all("figure svg").flatMap(labels).filter(each => each.left < 0 || each.right > wide).length,
      collidingLabels: all(".ticks").map(labels).filter(
        row => row.some((each, at) => at && each.left < row[at - 1].right)).length,
    },
  };
}"""


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=["--disable-quic"])


@pytest.mark.slow
def test_no_page_has_an_error_a_broken_link_or_overflow(browser, published, own):
    files = [*published.rglob("*.html"), *own.site.rglob("*.html"), own.run / "report.html"]
    tab = browser.new_page()
    noise, requests, faults, seen = [], [], [], {}
    widths = [1280, 360]
    for event in ("console", "pageerror", "dialog"):
        tab.on(event, lambda found: noise.append((tab.url, str(found))))
    tab.on("request", lambda request: requests.append(request.url))
    for file in files:
        tab.goto(file.as_uri())
        for width in widths:
            tab.set_viewport_size({"width": width, "height": 800})
            seen[file.as_uri()] = page = tab.evaluate(INSPECT)
            faults += [(file, width, name) for name, found in page["faults"].items() if found]
        widths.reverse()  # The next page starts at the width that this one ended on, which saves a layout.
    tab.close()

    assert noise == []
    assert requests == list(seen)
    assert faults == []
    links = {link for page in seen.values() for link in page["links"] if not link.startswith("http")}
    for url, fragment in map(urldefrag, links):
        assert url.startswith("file:")
        assert Path(url2pathname(urlparse(url).path)).is_file(), url
        assert not fragment or fragment in seen[url]["ids"], (url, fragment)
    assert set(seen) <= {urldefrag(link).url for link in links}


@pytest.mark.slow
def test_hostile_names_are_shown_as_text_without_javascript(browser, own):
    tab = browser.new_page(java_script_enabled=False)
    tab.goto((own.site / "results/hostile/one/index.html").as_uri())
    tab.get_by_text("Each task").click()
    assert tab.get_by_role("heading", level=1).inner_text() == own.arm
    assert tab.locator("#tasks").get_by_role("rowheader", name=own.task).is_visible()
    assert tab.locator("#tasks").get_by_role("columnheader", name=own.arm).is_visible()
    tab.close()
