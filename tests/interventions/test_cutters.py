import re

import pytest

from tarebench.interventions import INTERVENTIONS
from tarebench.interventions.commands import sorts
from tests.support.cutting import LISTING, LOG, bash, cut
from tests.support.upstream import call

TESTS = "\n".join(
    [
        *(f"test_case_{n} (tests.Case.test_case_{n}) ... ok" for n in range(50)),
        "test_error_path (tests.Case.test_error_path) ... FAIL",
        "Traceback (most recent call last):",
        *(f'  File "a.py", line {n}, in f' for n in range(9)),
        "AssertionError: 1 != 2",
        *(f"tests/test_a.py::test_{n} PASSED [ 5%]" for n in range(50)),
        "1 failed, 100 passed",
    ]
)


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cd src && FOO=1 timeout 60 python -m pytest -v 2>&1 | tail -n 500", {"test"}),
        ("(ls -R; ./tests/runtests.py)\ncat app.log", {"listing", "test", "log"}),
        ("git grep -n 'a && pytest'", {"search"}),
        ("cat app.log | grep ERROR", {"search"}),
        ("pytest; cat pytest.py", {"test", "read"}),
        ("echo 'unclosed", {"other"}),
        ("| |", {"other"}),
    ],
)
def test_chained_commands_are_told_apart(command, expected):
    assert sorts(bash(command)) == expected


def test_a_test_run_keeps_its_failures_and_its_summary():
    short = cut("compact", "cd x && pytest -v", TESTS)
    assert [line for line in short.split("\n") if "left out" not in line] == TESTS.split("\n")[
        50:62
    ] + TESTS.split("\n")[-1:]


def test_a_log_keeps_every_distinct_error():
    short = cut("compact", "cat logs/app.log", LOG)
    assert re.findall("ERROR.*", short) == re.findall("ERROR.*", LOG) and len(short) < len(LOG) / 4


def test_a_listing_is_capped_but_keeps_its_complaints():
    short = cut("compact", "find .", LISTING)
    assert "[460 more entries left out]" in short and short.endswith("cannot open 'x'")


@pytest.mark.parametrize(
    "command", ["pytest && cat a.py", "grep -r ok .", "python report.py", "ls; python report.py"]
)
def test_output_that_may_be_quoted_or_is_not_understood_stays_whole(command):
    assert [cut("compact", command, text) for text in (TESTS, LOG, LISTING)] == [TESTS, LOG, LISTING]


def test_a_digest_expands_to_the_original_and_can_spare_reads_and_searches():
    cutter = INTERVENTIONS.build({"kind": "digest"})
    short = cutter.cut(LOG, bash("python serve.py"))
    assert len(short) < len(LOG) / 4 and "ERROR order 110 lost" in short
    assert cutter.answer("expand", {"handle": re.search(r"handle=(\w+)", short)[1]}) == LOG
    assert "No result" in cutter.answer("expand", {"handle": "unknown"})
    assert cut("digest", "rg x", LOG) == cutter.cut(LOG, call("str_replace_editor", command="view")) == LOG
    assert cut("digest", "rg x", LOG, verbatim=["read"]) == short


def test_masking_moves_in_batches_and_never_hides_an_unseen_result():
    def shown(*turns):
        messages = [{"role": "user", "content": "Go."}]
        for count in turns:
            results = [{"type": "tool_result", "tool_use_id": "x", "content": LOG}] * count
            messages += [{"role": "assistant", "content": "Next."}, {"role": "user", "content": results}]
        masked = INTERVENTIONS.build({"kind": "mask", "keep": 2, "batch": 3}).rewrite({"messages": messages})
        return sum(
            result["content"] == LOG for message in masked["messages"][2::2] for result in message["content"]
        )

    assert [shown(*[1] * count) for count in range(9)] == [0, 1, 2, 3, 4, 2, 3, 4, 2]
    assert shown(9) == 9
