"""The cutter keeps what an agent needs to fix a failure, and what it searched for."""

from pathlib import Path

import pytest

from tarebench.interventions.commands import sorts
from tests.support.cutting import LISTING, LOG, bash, cut

CASES = Path(__file__).with_name("failing_test_output")


@pytest.mark.parametrize(
    ("file", "command", "needed", "times"),
    [("go", "go test -v", "want", 8), ("cargo", "cargo test", "came to", 6), ("pytest", "pytest", "503", 2)],
)
def test_real_failures_keep_their_details(file, command, needed, times):
    text = (CASES / f"{file}.txt").read_text()
    short = cut("compact", command, text)
    assert short.count(needed) == text.count(needed) == times
    lost = set(text.split("\n")) - set(short.split("\n"))
    assert all("=== RUN" in line or "--- PASS" in line for line in lost)


def test_a_go_failure_keeps_the_name_above_it_even_with_the_summary_cut_off():
    text = (CASES / "go.txt").read_text()
    for shown in (text, text.partition("--- FAIL")[0]):
        assert "n=9\n    fee_test.go:6: fee(9) = 27" in cut("compact", "go test -v | head -21", shown)


@pytest.mark.parametrize(
    ("command", "passes", "fails", "summary"),
    [
        ("npx jest", "  ✓ adds # (2 ms)", "  ● fee › #\n\n    Expected: #\n    Received: 1#", "9 failed"),
        ("npx jest", "PASS src/a#.test.js", "FAIL src/b#.test.js\n\n    Received: #", "9 failed, 300 passed"),
        ("npm test", "    ✔ adds #", "  #) fee:\n\n      -#\n      +1#", "300 passing\n9 failing"),
        ("npm test", "ok # - adds", "not ok # - fee\n  actual: #", "1..309"),
        ("pytest -n2 -v", "[gw0] [ 5%] PASSED a.py::t[#]", "got # rows", "9 failed, 300 passed"),
        ("pytest -v", "a.py::t[# b] PASSED [ 5%]", "=== FAILURES ===\nstep # ... ok", "9 failed"),
        ("cargo test", "test t::a# ... ok", "  left: #\n right: 1#", "test result: FAILED. 300 passed"),
        ("go test -v", "=== RUN   A#\n    a_test.go:1: hi\n--- PASS: A# (0s)", "    b.go:2: got #", "FAIL"),
        ("go test ./...", "ok  \tfee/p#\t0.1s", "--- FAIL: B# (0s)\n    b.go:2: got #", "FAIL"),
    ],
)
def test_passes_go_and_failures_stay_whole(command, passes, fails, summary):
    good, bad = (
        "\n".join(part.replace("#", str(number)) for number in range(times))
        for part, times in ((passes, 300), (fails, 9))
    )
    notice, _, rest = cut("compact", command, f"{good}\n{bad}\n{summary}").partition("\n")
    assert notice.endswith("left out]") and rest == f"{bad}\n{summary}"


@pytest.mark.parametrize("summary", ["== 9 passed in 1s ==", "test result: ok. 9 passed; 0 failed", "OK"])
def test_the_chatter_of_a_run_that_passed_is_cut(summary):
    text = "\n".join([*(f"loaded row {number}" for number in range(300)), summary])
    short = cut("compact", "make test", text)
    assert len(short) < len(text) / 20 and short.endswith(summary)


def test_a_log_keeps_a_bad_status_among_good_ones():
    text = "\n".join(f'"PUT /items/{n} HTTP/1.1" {503 if n == 70 else 200} {400 + n}' for n in range(200))
    short = cut("compact", "cat app.log", text)
    assert '/70 HTTP/1.1" 503' in short and len(short) < len(text) / 10


@pytest.mark.parametrize(
    "command",
    [
        "cat app.log|grep served",
        "cat app.log |& /bin/grep served",
        "cat app.log | awk '/served/'",
        "cat app.log | sed -n '/served/p'",
        "find . -name '*.py' | xargs grep -l fee",
        "find . -print0 \\\n | xargs -0 -n 50 grep -l fee | sort",
        "find . -type f -exec grep -l fee {} +",
        r"find . \( -name a -o -name b \) -exec grep -l fee {} \;",
        "git ls-files | xargs -I{} sh -c 'grep -l fee {}'",
        "ls | xargs ag fee",
        "ls | while read f; do grep -l fee $f; done",
        "cd a && rg -l fee",
        "git -C a --no-pager grep -l fee",
        "zgrep served app.log.gz",
    ],
)
def test_a_search_stays_whole_however_it_is_spelt(command):
    for kind in ("compact", "digest"):
        assert [cut(kind, command, text) for text in (LOG, LISTING)] == [LOG, LISTING]


@pytest.mark.parametrize(
    ("command", "sort"),
    [
        ("find . | xargs cat", "read"),
        ("find tests | xargs -n 1 pytest", "test"),
        ("find . -exec ./lint {} +", "other"),
        ("find . | xargs ls -l | sort", "listing"),
    ],
)
def test_the_output_of_xargs_is_that_of_its_program(command, sort):
    assert sorts(bash(command)) == {sort}
