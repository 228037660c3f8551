"""Every page, in a real browser."""

import shlex
import shutil
from pathlib import Path
from urllib.parse import urldefrag, urlparse
from urllib.request import url2pathname

import pytest

playwright = pytest.importorskip("playwright.sync_api", reason="needs Playwright")

DISTIL = "results/distil_swebench_lite/2026-10-02/index.html"
INSPECT = """() => {
  const all = selector => [...document.querySelectorAll(selector)];
  all("details").forEach(each => each.open = true);
  const wide = document.documentElement.clientWidth, box = each => each.getBoundingClientRect();
  const labels = svg => [...svg.querySelectorAll("text")].map(box).filter(each => each.width);
  const range = document.createRange();
  const clipped = cell => {
    range.selectNodeContents(cell);
    const text = range.getBoundingClientRect(), frame = box(cell.closest(".scroll") ?? document.body);
    return text.width && text.right > frame.right + 1;
  };
  const broken = cell => [...cell.querySelectorAll(".figure")].some(
    each => !/[\\s-]/.test(each.textContent) && each.getClientRects().length > 1);
  return {
    links: [...new Set(all("a").map(each => each.href))],
    ids: all("[id]").map(each => each.id),
    faults: {
      overflow: document.documentElement.scrollWidth > wide,
      markup: all("script:not(#tasks + script), img, b, iframe").length,
      chartsWithNoText: all("svg:not(svg svg, [aria-hidden], [role=img][aria-label])").length,
      figuresWithNoRung: all(".figure:not([data-rung])").length,
      figuresThatAreLinks: all("a.figure, a .figure").length,
      clippedCells: all("th, td").filter(clipped).map(each => each.textContent.trim()).slice(0, 3).join(),
      brokenFigures: all("td.n").filter(broken).map(each => each.textContent).slice(0, 3).join(),
      unmarkedSimulation: all("[data-rung=simulated]").some(each => !each.closest(".simulated")),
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


@pytest.fixture(scope="module")
def phone(browser):
    tab = browser.new_page(viewport={"width": 360, "height": 640})
    yield tab
    tab.close()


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
            faults += [(file, width, name, found) for name, found in page["faults"].items() if found]
        widths.reverse()  # The next page starts at the width that this one ended on, which saves a layout.
    tab.close()

    assert (published / "tools/rtk.html").as_uri() in seen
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
    assert not tab.get_by_role("searchbox").is_visible()
    tab.close()


@pytest.mark.slow
def test_tasks_that_the_arms_disagree_on_come_first_and_the_table_sorts_and_filters(phone, published):
    def shown():
        return phone.evaluate("""() => [...document.querySelectorAll("#tasks tbody tr")]
          .filter(row => row.checkVisibility())
          .map(row => [...row.cells].flatMap(cell => cell.textContent.split(" $")))""")

    phone.goto((published / DISTIL).as_uri())
    assert phone.locator("p:has(+ #tasks)").inner_text().startswith("The arms disagree on 27 of 299 tasks")
    phone.click("#tasks summary")
    first = shown()
    assert [row[1] != row[3] for row in first] == [True] * 27 + [False] * 272
    for order in (True, False):
        phone.click("#tasks th:nth-child(2) button")
        assert [float(row[2]) for row in shown()] == sorted((float(row[2]) for row in first), reverse=order)
    phone.click("#tasks th:nth-child(2) button")
    phone.select_option("#tasks select", label="The arms disagree")
    assert shown() == first[:27]
    phone.select_option("#tasks select", label="distil solved fewer than plain")
    phone.fill("#tasks input", " Django")
    lost = [row for row in first if "django" in row[0] and row[1] > row[3]]
    assert lost and shown() == lost
    assert phone.inner_text("#tasks output") == f"{len(lost)} of 299 shown"


@pytest.mark.slow
def test_a_pages_command_verifies_its_own_downloads(phone, published, cli, tmp_path):
    phone.goto((published / DISTIL).as_uri())
    for link in phone.eval_on_selector_all("a[download]", "links => links.map(each => each.href)"):
        shutil.copy(url2pathname(urlparse(link).path), tmp_path)
    program, *arguments = shlex.split(phone.inner_text("#check"))
    done = cli(*arguments)
    assert (program, done.code) == ("tarebench", 0)
    assert "Checked 1 result, 4 files.\nEverything matches." in done.out


@pytest.mark.slow
def test_the_middle_of_a_simulated_page_says_that_it_is_simulated(phone, own):
    phone.goto((own.run / "report.html").as_uri() + "#endings")
    assert phone.evaluate("scrollY") > 640
    assert phone.evaluate("document.elementFromPoint(180, 10).closest('p').innerText").startswith("Simulated")
