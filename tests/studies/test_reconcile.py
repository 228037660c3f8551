import json

import pytest

from tests.support.transcripts import metered, reply, write

HEADER = "usage_date_utc,model,api_key,token_type,cost_usd,list_price_usd"
COSTS = [
    "2026-12-01,Claude Sonnet 5.5,bench,input_no_cache,1.00,9.00",
    "2026-12-01,Claude Sonnet 5.5,bench,output,0.50,9.00",
    "2026-12-13,Claude Haiku 4.5,bench,output,0.02,9.00",
]
CALLS = [
    metered("a", 1.5, usage={"input": 500_000, "output": 50_000}),
    metered("b", 0.024, "2026-12-13", "claude-haiku-4-5", {"output": 4800}),
]


@pytest.fixture
def reconcile(cli, tmp_path):
    def command(bill, *options, calls=CALLS):
        write(tmp_path / "run/calls.jsonl", *calls)
        done = cli("reconcile", "run", write(tmp_path / "bill.csv", *bill), *options, "--json")
        if done.code:
            return done
        assert cli("reconcile", "run", "bill.csv", *options).code == 0
        found = json.loads(done.out)
        return found | {"statuses": [row["status"] for row in found["rows"]]}

    return command


def test_display_names_rounding_and_the_rest_of_the_month_make_no_gap(reconcile):
    found = reconcile([HEADER, *COSTS, "2026-12-20,Claude Opus 5.5,bench,output,70.00,70.00"])
    assert (found["agrees"], found["meter_usd"], found["bill_usd"]) == (True, 1.524, 1.52)
    assert "1 other day" in found["warnings"][0]


def test_a_bill_saved_again_by_a_spreadsheet_reads_the_same(reconcile):
    saved = ["December", "", "Date;Model;Cost (USD)", "01.12.2026;Sonnet 5.5;1,50 $", ";;"]
    found = reconcile([*saved, "13.12.2026;CLAUDE-HAIKU-4-5-20251001;0,02 $", "Total;;1,52 $"])
    assert found["rows"] == reconcile([HEADER, *COSTS])["rows"]


def test_gaps_that_cancel_in_the_total_are_still_shown(reconcile):
    found = reconcile([HEADER, COSTS[0], "2026-12-02,Claude Opus 5.5,bench,output,0.52,0"])
    assert found["statuses"] == ["bill lower", "bill only", "meter only"]
    assert not found["agrees"]


def test_another_keys_spend_is_pointed_out_and_can_be_left_out(reconcile):
    bill = [HEADER, *COSTS, "2026-12-01,Claude Sonnet 5.5,other,output,3.00,3.00"]
    assert reconcile(bill)["statuses"][0] == "bill higher"
    assert "--api-key" in reconcile(bill)["warnings"][0]
    assert reconcile(bill, "--api-key", "Bench")["agrees"]


@pytest.mark.parametrize(("upper", "status"), [(0.6, "within unknown"), (0.3, "bill higher")])
def test_a_lost_call_explains_a_gap_only_up_to_its_worst_case(reconcile, upper, status):
    calls = [metered("a", 1.0), metered("b", None, state="sent", upper_usd=upper)]
    assert reconcile([HEADER, *COSTS[:2]], calls=calls)["statuses"] == [status]


def test_a_usage_export_is_compared_class_by_class(reconcile):
    header = "usage_date_utc,model_version,usage_input_tokens_no_cache,usage_output_tokens"
    found = reconcile([header, "2026-12-01 12:00,claude-sonnet-5-5,500000,60000"], calls=CALLS[:1])
    assert found["bill_usd"] is None
    assert {name: each["gap"] for name, each in found["rows"][0]["tokens"].items()} == {
        "input": 0,
        "output": 10_000,
    }


def test_empty_cells_are_not_read_as_zero_in_silence_and_no_models_means_whole_days(reconcile):
    found = reconcile(["date,model,input,output", "2026-12-01,,500000,50000", "2026-12-13,,n/a,4800"])
    assert found["statuses"] == ["agrees"] * 2
    assert "line 3: input holds no number" in found["warnings"][0]


def test_searches_and_another_models_pass_go_where_the_bill_lists_them(reconcile):
    passes = [{"model": "claude-sonnet-5-5", "usage": {"output": 100_000}, "web_searches": 30}]
    passes += [{"model": "claude-opus-5-5", "usage": {"output": 100_000}}]
    bill = ["date,model,cost", "2026-12-01,--,0.30", "2026-12-01,sonnet,1", "2026-12-01,opus,2"]
    assert reconcile(bill, calls=[metered("a", 3.3, charges=passes)])["statuses"] == ["agrees"] * 3


def test_simulated_calls_are_not_held_against_a_bill(reconcile):
    found = reconcile([HEADER, *COSTS], calls=[*CALLS, metered("c", 50, simulated=True)])
    assert found["agrees"] and not found["simulated"]


def test_a_reused_call_is_on_the_bill_once(reconcile):
    assert reconcile([HEADER, *COSTS], calls=[*CALLS, CALLS[0] | {"id": "c", "reused": "earlier"}])["agrees"]


def test_a_model_with_no_price_is_not_metered_as_free(cli, tmp_path):
    bill = write(tmp_path / "bill.csv", "date,model,cost", "2026-12-01,novel,0")
    done = cli("reconcile", write(tmp_path / "s.jsonl", reply("m", model="novel")), bill, "--json")
    [row] = json.loads(done.out)["rows"]
    assert (row["status"], row["meter_usd"], row["gap_usd"]) == ("unpriced", None, None)


@pytest.mark.parametrize(
    ("bill", "message"),
    [
        (["date,model,cost", "01/12/2026,sonnet,1"], "order of day and month"),
        (["date,model,cost,currency", "2026-12-01,sonnet,1,EUR"], "the meter is in dollars"),
        (["date,model,cost", "2026-12-01,sonnet,", "2026-12-01,opus,1"], "line 2: cost is empty"),
        (["date,model,paid", "2026-12-01,sonnet,1"], "--column cost_usd="),
    ],
)
def test_a_bill_that_could_be_misread_is_refused(reconcile, bill, message):
    done = reconcile(bill)
    assert done.code == 2
    assert message in done.err


def test_a_missing_price_excuses_no_tokens(cli, tmp_path):
    bill = write(tmp_path / "bill.csv", "date,model,output_tokens", "2026-12-01,novel,9000000")
    done = cli("reconcile", write(tmp_path / "s.jsonl", reply("m", model="novel")), bill, "--json")
    assert [row["status"] for row in json.loads(done.out)["rows"]] == ["bill higher"]


def test_a_gap_that_a_lost_call_could_explain_is_not_called_agreement(reconcile, cli):
    calls = [CALLS[0], metered("b", None, state="sent", upper_usd=0.1)]
    found = reconcile(["date,model,output_tokens", "2026-12-01,sonnet,9000000"], calls=calls)
    assert (found["statuses"], found["agrees"]) == (["within unknown"], False)
    assert "could explain the gap" in cli("reconcile", "run", "bill.csv").out


def page(day, *results, more=False):
    bucket = {"starting_at": f"2026-12-{day:02}T00:00:00Z", "ending_at": f"2026-12-{day + 1:02}T00:00:00Z"}
    return {"data": [bucket | {"results": results}], "has_more": more, "next_page": "next" if more else None}


def cents(amount, model="claude-sonnet-5-5", workspace=None):
    return {"currency": "USD", "amount": amount, "model": model, "workspace_id": workspace}


def tokens(key):
    writes = {"ephemeral_5m_input_tokens": 30, "ephemeral_1h_input_tokens": 40}
    counts = {"uncached_input_tokens": 10, "output_tokens": 20, "cache_read_input_tokens": 50}
    return counts | {"cache_creation": writes, "model": "claude-sonnet-5-5", "api_key_id": key}


PAGES = [
    page(1, cents("100.25"), cents("49.75"), more=True),
    page(2, cents("2.4", "claude-haiku-4-5-20251001")),
]


@pytest.mark.parametrize(
    "files",
    [PAGES, [*PAGES[::-1], PAGES[0]], [PAGES], ["".join(map(json.dumps, PAGES))]],
    ids=["a file each", "one twice", "a list", "appended"],
)
def test_the_admin_apis_cost_report_is_in_cents_and_in_pages(cli, tmp_path, files):
    write(tmp_path / "run/calls.jsonl", CALLS[0], metered("b", 0.024, "2026-12-02", "claude-haiku-4-5"))
    pages = [write(tmp_path / f"{number}.json", each) for number, each in enumerate(files)]
    found = json.loads(cli("reconcile", "run", *pages, "--json").out)
    assert (found["agrees"], found["bill_usd"], len(found["rows"])) == (True, 1.524, 2)


def test_the_admin_apis_usage_report_is_compared_class_by_class(cli, tmp_path):
    usage = {"input": 10, "output": 20, "cache_read": 50, "cache_write_5m": 30, "cache_write_1h": 40}
    write(tmp_path / "run/calls.jsonl", metered("a", 1, usage=usage))
    bill = write(
        tmp_path / "usage.json", json.dumps(page(1, tokens("apikey_1"), tokens("apikey_2")), indent=2)
    )
    [row] = json.loads(cli("reconcile", "run", bill, "--api-key", "apikey_1", "--json").out)["rows"]
    assert ({name: each["bill"] for name, each in row["tokens"].items()}, row["status"]) == (usage, "agrees")


@pytest.mark.parametrize(
    ("pages", "message"),
    [
        (PAGES[:1], "2026-12-02 00:00 is missing"),
        ([page(1, cents("1")), page(1, cents("2"))], "different figures"),
        ([page(1, cents("1")), page(2, tokens("k"))], "one report at a time"),
        ([page(1, {"amount": {"value": 1.5, "currency": "usd"}})], "another shape"),
        ([page(1)], "no usage and no cost"),
        ([{"type": "error", "error": {"message": "invalid x-api-key"}}], "invalid x-api-key"),
    ],
)
def test_a_report_that_is_not_whole_or_not_anthropics_is_refused(cli, tmp_path, pages, message):
    write(tmp_path / "run/calls.jsonl", *CALLS)
    done = cli("reconcile", "run", write(tmp_path / "bill.json", *pages))
    assert done.code == 2
    assert message in " ".join(done.err.split())
