import io
from datetime import date

import pandas as pd
import pytest

import tarebench
from tarebench.core.errors import InputError
from tarebench.importers import Format, Pricer, Source, read_trials

TOKENS = "task,arm,solved,model,date,input_tokens,output_tokens,cache_read_tokens,cost_usd\n"


@pytest.fixture
def read(tmp_path):
    def read(text, pricer=None, **columns):
        (path := tmp_path / "rows.csv").write_text(text)
        rows, notes = read_trials([Source(path)], Format(columns), pricer)
        return rows, " ".join(notes)

    return read


def grades(rows):
    return list(rows.solved.fillna(-1))


def lines(header, *rows):
    return f"task,arm,{header}\n" + "".join(f"t{index},a,{row}\n" for index, row in enumerate(rows))


def test_every_usual_spelling_of_a_grade_is_read(read):
    rows, _ = read(lines("Passed", "TRUE", "yes", "1", "1.0", "Pass", "False", "NO", "0", "", "N/A"))
    assert grades(rows) == [1, 1, 1, 1, 1, 0, 0, 0, -1, -1]


def test_a_status_alone_is_the_grade(read):
    statuses = "solved", "Resolved", "failed", "unresolved", "timeout", "Infra Error", "grader_error"
    rows, _ = read(lines("status", *statuses))
    assert grades(rows) == [1, 1, 0, 0, 0, -1, -1]
    assert list(rows.ending) == ["", "", "", "", "timeout", "infra_error", "grader_error"]


def test_a_status_beside_a_grade_only_takes_faults_out(read):
    rows, _ = read(lines("status,resolved", "success,0", "ok,1", "infra_error,0", "error,0", "resolved,"))
    assert grades(rows) == [0, 1, -1, 0, -1]


def test_other_costs_are_not_taken_for_the_cost(read):
    rows, _ = read(lines("solved,cost_main_usd,cost,cost_usd,reported_cost_usd", "1,1,2,3,4"))
    assert list(rows.cost_usd) == [3]
    rows, notes = read(lines("solved,reported_cost_usd", "1,4"))
    assert "cost_usd" not in rows and "'reported_cost_usd' was not read" in notes


def test_names_that_differ_in_case_are_one_unless_they_stand_side_by_side(read):
    rows, _ = read("task,arm,solved\nx,plain,1\nX,plain,1\ny,Plain,1\nNA,ｐｌａｉｎ,0\n")
    assert (list(rows.task), set(rows.arm)) == (["x", "X", "y", "NA"], {"plain"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("task,arm,solved\nx,a,1\nx,b,1\nx,a,0\n", r"'x' appears twice in the arm 'a' \(.*line 2;.*line 4\)"),
        ("task,arm,solved\nx,,1\ny,a,1\n", "line 2: arm is empty"),
        (lines("solved,cost", "1,-0.5"), "line 2: cost is '-0.5', which is negative"),
        (lines("solved", "0.5"), "no grade"),
        (lines("status", "ok"), "--column solved="),
        (lines("status,solved", "unresolved,1"), "says the opposite"),
        (lines("resolved,passed", "1,0"), "could be solved"),
        (TOKENS + "x,a,1,mystery,,1,1,0,\n", "'mystery' has no price"),
        (lines("solved,model,input_tokens,cached_tokens,output_tokens", "1,sonnet,9,5,1"), "include"),
    ],
)
def test_bad_rows_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_tokens_are_priced_by_the_day_of_their_row(read):
    text = TOKENS + "x,a,1,sonnet,2026-10-02,1000,100,1000000,\ny,a,1,sonnet,2026-11-02,1000,100,1000000,\n"
    assert list(read(text)[0].cost_usd) == pytest.approx([0.203, 0.103])
    assert list(read(text, Pricer(day=date(2026, 10, 2)))[0].cost_usd) == pytest.approx([0.203, 0.203])
    assert "Give --date" in read(text.replace("2026-10-02", ""))[1]


def test_a_price_is_asked_for_only_where_it_is_needed(read):
    rows, _ = read(TOKENS + "x,a,1,mystery,1/2/26,9,9,0,0.5\ny,a,,mystery,,9,9,0,0.5\nz,a,1,mystery,,,,,\n")
    assert list(rows.cost_usd.fillna(-1)) == [0.5, 0.5, -1]
    assert "cost_usd" not in read(lines("solved,model,input_tokens,output_tokens", ",mystery,9,9"))[0]
    rows, _ = read(TOKENS + "x,a,1,mystery,,9,9,0,\n", Pricer(enabled=False))
    assert rows.cost_usd.isna().all()


def test_a_total_past_the_long_prompt_threshold_is_not_one_long_request(read):
    header = "solved,model,input_tokens,output_tokens,turns"
    rows, notes = read(lines(header, "1,haiku,200000,0,9", "1,haiku,200000,0,1", "1,haiku,100000,0,9"))
    assert list(rows.cost_usd) == pytest.approx([0.02, 0.1, 0.01])
    assert "of 1 trial add up" in notes and "up to $0.0800 more" in notes


def test_cached_tokens_are_not_paid_for_twice(read):
    header = "solved,model,prompt_tokens,cached_tokens,completion_tokens"
    assert read(lines(header, "1,claude-haiku-4-5,1000,900,0"))[0].cost_usd[0] == pytest.approx(190e-6)
    header = "solved,model,input_tokens,output_tokens,cache_creation_input_tokens,cache_write_1h_tokens"
    assert read(lines(header, "1,claude-haiku-4-5,0,0,1000,600"))[0].cost_usd[0] == pytest.approx(1700e-6)


def test_a_model_that_names_the_arm_still_prices_it(read):
    text = "task,model,solved,input_tokens,output_tokens\nx,haiku,1,1000,0\nx,opus,1,1000,0\n"
    for rows, _ in (read(text), read(text, arm="model")):
        assert dict(zip(rows.arm, rows.cost_usd, strict=True)) == pytest.approx({"haiku": 1e-4, "opus": 4e-3})


def test_the_pilots_tokens_price_to_its_own_figure(data):
    path = data / "published/tokentrial_pilot.csv"
    rows, _ = read_trials([Source(path)], Format({"cost_usd": ""}))
    assert list(rows.cost_usd) == pytest.approx(list(pd.read_csv(path).cost_main_usd), abs=1e-8)


def test_a_frame_gets_the_cleaning_and_the_errors_of_a_file(tmp_path):
    text = "Instance ID,Variant,Resolved,Cost\n1,Plain,yes,$1\n1,cut,no,2\n2,plain,1,1\n2,cut,,2\n"
    (path := tmp_path / "rows.csv").write_text(text)
    frame = pd.read_csv(io.StringIO(text))
    before = frame.copy()
    summary = tarebench.analyze(frame, control="plain")
    assert summary == tarebench.analyze(str(path), control="plain")
    assert (summary.spend_usd, summary.blocks, frame.equals(before)) == (6, 1, True)
    with pytest.raises(InputError, match="row 1: Cost is '-1', which is negative"):
        tarebench.analyze(frame.assign(Cost=-1), control="plain")


def test_free_text_beside_a_grade_is_not_printed_as_endings(read):
    rows, _ = read(lines("solved,result", *(f"1,answer {number}" for number in range(30))))
    assert set(rows.ending) == {""}


def test_accents_in_either_unicode_form_are_one_name(read):
    assert set(read("task,arm,solved\nx,caf\u00e9,1\ny,cafe\u0301,1E+00\n")[0].arm) == {"caf\u00e9"}


@pytest.mark.parametrize("column", ["result", "exit_status", "label"])
def test_an_answer_or_a_key_in_a_small_table_does_not_reach_the_rows(read, column):
    rows, _ = read(
        lines(f"solved,{column}", "1,I changed the secret payroll code", f"0,sk-secret-{'a' * 40}")
    )
    assert "secret" not in rows.drop(columns="task").to_json() and grades(rows) == [1, 0]


def test_failures_left_empty_are_not_dropped_without_a_warning(read):
    assert "If empty means unsolved" in read(lines("solved", "✓", "-", "✓"))[1]
    assert not read(lines("solved", "1", "", "0"))[1]


def test_a_decimal_comma_that_spills_into_a_spare_column_is_not_read_as_whole_dollars(read):
    with pytest.raises(InputError, match="decimal comma"):
        read(lines("solved,cost,notes", "1,0,77,", "0,1,25,"))
    assert list(read(lines("solved,cost,turns", "1,2,77", "0,1,25"))[0].cost_usd) == [2, 1]


def test_a_misspelt_arm_is_named():
    rows = pd.DataFrame({"task": [1, 1, 2, 2], "arm": ["a", "b", "a", "bb"], "solved": 1})
    with pytest.raises(InputError, match="'bb' has 1"):
        tarebench.analyze(rows, control="a")


def test_an_arm_that_lists_only_its_solves_is_warned_of(read):
    rows = "task,arm,solved\n1,a,1\n2,a,1\n3,a,0\n1,b,1\n"
    assert "b has no unsolved row, and no row at all for 2 tasks" in read(rows)[1]
    assert not read(rows + "2,b,0\n")[1]
