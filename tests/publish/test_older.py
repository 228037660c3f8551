"""Results that an earlier release published."""

import json
import shutil
from pathlib import Path

import pytest

from tarebench.analysis import verdict_text
from tests.support.published import rehash

RELEASED = Path(__file__).parents[1] / "released/project/results"
FAULTS, SMALL = "results/faults/one", "results/small/one"


@pytest.fixture
def verify(cli):
    """Verifies a released result, after `change` has edited its summary and the hashes are made to fit."""

    def command(result, change=None):
        if not Path(result).exists():
            shutil.copytree(RELEASED.parent / result, result)
        if change:
            path = Path(result, "summary.json")
            summary = json.loads(path.read_text())
            change(summary)
            path.write_text(json.dumps(summary))
            rehash(result)
        return cli("verify", result)

    return command


def reword(old, new):
    def change(summary):
        assert old in summary["verdict"]
        summary["verdict"] = summary["verdict"].replace(old, new)

    return change


def test_an_older_saving_holds_under_its_rules_and_its_correction_is_printed(verify):
    result = verify(FAULTS)
    (line,) = [line for line in result.out.splitlines() if line.startswith("CORRECTION")]
    assert result.code == 0 and "Everything matches" not in result.out
    assert "cost of tool against plain is inconclusive, not cheaper" in line and "no saving" in line
    assert "CORRECTION" not in verify(SMALL).out


@pytest.mark.slow
def test_a_new_result_cannot_claim_the_older_rules_in_silence(cli, verify):
    verify(FAULTS)
    assert cli("publish", FAULTS).code == 0 and "Everything matches" in verify(FAULTS).out
    assert "CORRECTION" in verify(FAULTS, lambda summary: summary.update(rules=1)).out
    for rules in (0, 99, "1", True):
        assert verify(FAULTS, lambda summary, rules=rules: summary.update(rules=rules)).code == 1


def test_a_deleted_field_is_found_though_the_first_release_lacked_it(cli, verify):
    verify(SMALL)
    cli("publish", SMALL)
    result = verify(SMALL, lambda summary: summary.pop("rules"))
    assert result.code == 1 and "rules is 'nothing'" in result.out


def test_other_wording_passes_with_a_remark(verify):
    def change(summary):
        summary["warnings"] = ["Said in another way."]
        summary["contrasts"][0]["bootstrap"]["method"] = "resampled tasks"

    result = verify(SMALL, change)
    assert result.code == 0 and "worded otherwise" in result.out


def test_a_verdict_passes_when_this_release_words_it_otherwise(verify, monkeypatch):
    monkeypatch.setattr(
        verdict_text, "_sentence", lambda summary, contrast: f"See the table for {contrast.arm}."
    )
    assert verify(FAULTS).code == 0


@pytest.mark.parametrize(
    ("result", "change", "found"),
    [
        (FAULTS, lambda summary: summary["contrasts"][0].update(quality="inferior"), "quality is 'inferior'"),
        (FAULTS, lambda summary: summary["arms"]["tool"].update(cost_usd=1.0), "cost_usd is 1.0"),
        (FAULTS, lambda summary: summary["arms"].pop("tool"), "arms.tool is 'nothing'"),
        (FAULTS, lambda summary: summary["contrasts"][0]["wald"].pop("low"), "wald.low is 'nothing'"),
        (FAULTS, lambda summary: summary.update(saved_usd=9), "saved_usd is 9"),
        (SMALL, lambda summary: summary["contrasts"][0].pop("saves"), "saves is 'nothing'"),
        (SMALL, lambda summary: summary.pop("verdict"), "verdict is 'nothing'"),
        (FAULTS, reword("-36.0%", "-36.6%"), "but the rows give"),
        (FAULTS, reword("Cost per solved task -36.0%", "It moved the bill by -63.0%"), "'-63.0'"),
        (SMALL, reword("No verdict is possible", "cut saves against plain"), "'saves'"),
        (SMALL, reword("Simulated: these", "These"), "simulated"),
    ],
)
def test_a_changed_figure_reading_or_sentence_is_found(verify, result, change, found):
    result = verify(result, change)
    assert result.code == 1 and found in result.out, result.out


def test_the_site_shows_the_correction_wherever_it_shows_the_older_verdict(cli):
    for result in (FAULTS, SMALL):
        shutil.copytree(RELEASED.parent / result, result)
    assert cli("site", "--out", "public").code == 0
    pages = {path.as_posix(): path.read_text() for path in Path("public").rglob("*.html")}
    corrected = {name for name, text in pages.items() if "is inconclusive, not cheaper" in text}
    assert corrected == {name for name, text in pages.items() if "-36.0%" in text.replace("\u2212", "-")}
    assert f"public/{FAULTS}/index.html" in corrected and len(corrected) > 1
    assert "Correction" not in pages[f"public/{SMALL}/index.html"]
