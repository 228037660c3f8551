"""Where a price comes from, and what a later change to it does."""

import json
import subprocess
import sys
from datetime import UTC, date, datetime
from pathlib import Path

import genai_prices
import pytest
import yaml

from tarebench.core import price_catalogue
from tarebench.core.errors import InputError
from tarebench.core.prices import Catalog, Usage
from tarebench.core.spellings import billed
from tarebench.holdout.repricing import priced_sessions
from tarebench.holdout.store import Holdout
from tarebench.store import Run
from tests.support.live import live
from tests.support.metered import ASK
from tests.support.published import commit, write_experiment
from tests.support.upstream import message

PROFILE = "arn:aws:bedrock:us-east-1:123456789012:application-inference-profile/a1b2c3d4e5f6"
DAY = date(2026, 12, 29)


def paste(text, rate="2"):
    """Do as the message says."""
    path = Path(text.partition("save these lines as ")[2].partition(",")[0])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text[text.index("schema: 1") :].replace("???", rate))


@pytest.mark.parametrize(
    ("name", "known", "rate"),
    [
        ("claude-sonnet-4-5-20250929", "claude-sonnet-4-5", 3),
        ("claude-sonnet-4-20250514", "claude-sonnet-4-0", 3),
        ("claude-3-5-haiku-20241022", "claude-3-5-haiku-latest", 0.8),
        ("Claude-Opus-4.1", "claude-opus-4-1", 15),
        ("claude-opus-5-6[1m]", "claude-opus-5-6", 4),
        ("anthropic/claude-sonnet-5-6", "claude-sonnet-5-6", 2),
        ("anthropic/claude-sonnet-5.5", None, 2),
        ("us.anthropic.claude-sonnet-5-6", None, 2.2),
        ("global.anthropic.claude-haiku-4-5-20251001-v1:0", None, 1),
        ("arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-opus-4-6-v1", None, 5.5),
        ("claude-haiku-4-5@20251001", None, 1),
        ("gpt-4o", None, 2.5),
        ("gpt-4o-2024-05-13", None, 5),
        ("gemini-2.5-pro", None, 0.75),
        ("groq/llama-3.1-8b-instant", None, 0.05),
    ],
)
def test_a_spelling_gets_its_sellers_price_and_a_name_that_the_seller_takes(name, known, rate):
    catalog = Catalog.load()
    catalog.find("gpt-4o")
    assert catalog.resolve(name) == (known or name)
    stored = Catalog.model_validate_json(catalog.closed().model_dump_json())
    assert stored.models[stored.resolve(name)].price(DAY).input == rate


@pytest.mark.parametrize(
    "name",
    [
        "claude-opus-4-10",
        "claude-opus-4-1-pro",
        "claude-sonnet-4-55",
        "my-claude-sonnet-4-6",
        "claude-sonnet",
        "us-gov.anthropic.claude-sonnet-5-6",
        "gpt-4o-turbo-max",
        "gemini-2.5-pro-ultra",
        "Qwen/Qwen3-Coder",
        "whisper-1",
    ],
)
def test_a_name_that_only_resembles_a_model_has_no_price(name):
    assert Catalog.load().find(name) is None


def test_the_makers_models_cost_what_the_library_says_in_every_tier():
    catalog, compared, now = Catalog.load(), 0, datetime(2030, 1, 1, tzinfo=UTC)
    for provider in filter(lambda each: each.id in ("anthropic", "openai"), price_catalogue.providers):
        for info in provider.models:
            if not (name := catalog.find(info.id)) or not (model := catalog.models[name]).origin:
                continue
            tiers = {key: model.factors[key] for key in ("flex", "priority") if key in model.factors}
            for size in (1000, 300_000):
                ours = model.dollars(Usage(input=size, cache_read=500, output=100), now.date())
                theirs = genai_prices.Usage(input_tokens=size + 500, cache_read_tokens=500, output_tokens=100)
                for tier, factor in (tiers | {"default": 1}).items():
                    price = info.calc_price(
                        theirs, provider, genai_request_timestamp=now, price_context={"service_tier": tier}
                    )
                    listed = info.get_prices(now, {"service_tier": tier}).input_mtok
                    if size > 1000 and model.price(now.date()).long_prompt and not hasattr(listed, "tiers"):
                        # The library gives this tier no long-prompt rate, and we keep the surcharge.
                        assert tier != "default" and factor * sum(ours.values()) > price.total_price
                        continue
                    # A tier's listed rate may be rounded, as 0.125 to 0.13, and a factor's is not.
                    close = 1e-9 if tier == "default" else 5e-3
                    assert factor * sum(ours.values()) == pytest.approx(
                        float(price.total_price), rel=close
                    ), (
                        name,
                        tier,
                        size,
                    )
                    compared += 1
    assert compared > 200


@pytest.mark.parametrize(("name", "times"), [("gpt-6.1-terra", 2.5), ("anthropic/claude-sonnet-4.6", 2)])
def test_a_long_lived_write_that_the_catalogue_leaves_out_is_priced(name, times):
    catalog = Catalog.load()
    price = catalog.models[catalog.resolve(name)].price(DAY)
    assert (price.cache_write_5m, price.cache_write_1h) == (1.25 * price.input, times * price.input)


@pytest.mark.parametrize(
    ("name", "tokens"), [("gpt-5.6-sol", 128_000), ("openai/gpt-5-mini", 128_000), ("gpt-5-pro", None)]
)
def test_a_reply_is_bounded_by_less_than_the_context_only_where_that_is_known(name, tokens):
    catalog = Catalog.load()
    assert catalog.models[catalog.resolve(name)].max_output == tokens


def test_every_call_of_the_outside_transcript_is_priced(cli, data):
    result = cli("ceiling", str(data.parent / "cases" / "model-spellings"), "--json")
    found = json.loads(result.out)
    assert (found["calls"], found["coverage"]["unpriced_calls"]) == (10, {})
    # Each call has 1,000 tokens in, and 100 out at five times the input rate.
    assert found["spend_usd"] == pytest.approx(sum([3, 5, 5, 5, 3, 5, 2, 3.3, 1, 3]) * 1500 / 1e6)


@pytest.mark.parametrize(
    ("served", "sent", "charged"),
    [
        ("claude-sonnet-4-6", "us.anthropic.claude-sonnet-4-6", "us.anthropic.claude-sonnet-4-6"),
        ("us.anthropic.claude-sonnet-4-6", "claude-sonnet-4-6", "us.anthropic.claude-sonnet-4-6"),
        ("anthropic/claude-sonnet-5.5", "claude-sonnet-5-5", "claude-sonnet-5-5"),
        ("claude-opus-4-8", "us.anthropic.claude-opus-5-5", "claude-opus-4-8"),
        ("claude-sonnet-4-6", PROFILE, PROFILE),
    ],
)
def test_a_reseller_is_charged_at_its_own_price_for_the_model_that_answered(served, sent, charged):
    assert billed(served, sent) == charged


@pytest.mark.slow
def test_a_shipped_model_does_not_load_the_catalogue():
    code = (
        "import sys; from tarebench.core.prices import Catalog\n"
        "names = ['claude-opus-5-6', 'claude-haiku-4.5', 'claude-haiku-4-5-20251001']\n"
        "assert all(map(Catalog.load().find, names))\n"
        "assert not Catalog.load().find('./runs') and 'genai_prices' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("name", ["acme/coder:7b", "claude-sonnet-5-6", "gpt-4o"])
def test_the_pasted_lines_price_a_model_over_ours_and_the_catalogues(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError) as error:
        Catalog(models={}).resolve(name)
    paste(str(error.value), "7")
    catalog = Catalog.load([tmp_path / "conf"])
    model = catalog.models[catalog.resolve(name)]
    assert (model.price(DAY).input, model.origin, bool(model.efforts)) == (7, "", "claude" in name)


def test_a_price_added_later_applies_to_recorded_live_calls(cli, tmp_path, upstream):
    usage = {"input_tokens": 1000, "output_tokens": 500}
    replies = {
        "default": ("claude-opus-5-6", usage),
        "new": ("claude-new-9", usage),
        "fast": ("claude-new-9", usage | {"speed": "fast"}),
        "uncounted": ("claude-new-9", {"input_tokens": 1000}),
    }
    with live(tmp_path / "store", upstream.url) as g:
        for session, (model, counts) in replies.items():
            upstream.script.append(message(model=model) | {"usage": counts})
            assert g.send(ASK | {"model": model}, session).status == 200
    store = Holdout(tmp_path / "store")

    def costs():
        rows = priced_sessions(store, Catalog.load([Path("conf")]))[0]
        return [(round(row["cost_usd"], 9), row["unpriced"], row["upper_usd"] is None) for row in rows]

    assert costs() == [(0.014, False, False), *[(0, True, True)] * 3]
    assert "no price for claude-new-9" in cli("ab", "--store", "store", "--json").out
    paste(g.said[0])
    assert costs() == [(0.014, False, False), (0.003, False, False), (0, True, True), (0.002, True, True)]
    assert "no price for claude-new-9 at fast" in cli("ab", "--store", "store", "--json").out
    with Path("conf/prices/claude-new-9.yaml").open("a") as file:
        file.write("    factors: {fast: 2}\n")
    assert costs()[2] == (0.006, False, False)
    assert "added later gives the cost of 2 calls" in cli("ab", "--store", "store", "--json").out


@pytest.mark.slow
def test_a_change_in_the_catalogue_breaks_no_lock_resume_or_result(cli, upstream, monkeypatch):
    name, find = "us.anthropic.claude-sonnet-4-5-20250929-v1:0", price_catalogue.find
    mine = ("+experiment=mine", "sandbox=local", f"model={name}", "budget_usd=5")
    write_experiment(upstream.url)
    assert cli("register", *mine).code == 0
    commit("conf")
    assert (
        "genai-prices"
        in yaml.safe_load(Path("conf/prereg/mine.yaml").read_text())["terms"]["prices"][name]["origin"]
    )

    def dearer(name):
        return {
            key: each | {"prices": [each["prices"][0] | {"output": 99}]} for key, each in find(name).items()
        }

    with monkeypatch.context() as patch:
        patch.setattr(price_catalogue, "find", dearer)
        assert json.loads(cli("run", *mine, "--json").out)["registered"]
    stored = Path("runs/mine/manifest.json").read_text()
    assert json.loads(stored)["prices"]["models"][name]["prices"][0]["output"] == 99
    assert cli("publish", "runs/mine").code == 0
    for change, note in ((find, "now has 16.5"), (lambda name: {}, "taken on trust")):
        monkeypatch.setattr(price_catalogue, "find", change)
        assert json.loads(cli("run", *mine, "--json").out)["registered"]
        assert (
            json.loads(Path("runs/mine/manifest.json").read_text())["prices"] == json.loads(stored)["prices"]
        )
        verified = cli("verify", "--json")
        assert verified.code == 0 and note in verified.out, verified.out


@pytest.mark.slow
def test_a_resume_stores_the_price_of_a_model_that_was_served_unasked(cli, upstream):
    served = "claude-sonnet-4-5"
    upstream.answer = lambda request: message(model=served)
    write_experiment(upstream.url)
    mine = ("run", "+experiment=mine", "sandbox=local", "budget_usd=5", "workers=1")
    stopped = cli(*mine)
    assert stopped.code and "resume: the run then stores its price" in stopped.err + stopped.out
    assert cli(*mine).code == 0
    first, *later = Run(Path("runs/mine")).calls()
    assert first.cost_usd is None and later and all(call.cost_usd for call in later)
    assert cli("publish", "runs/mine").code == 0 and cli("verify").code == 0
