"""The viewer, in a real browser."""

import re
import shutil

import pytest

from tarebench.viewer.reader import RunReader
from tarebench.viewer.server import ViewerServer
from tests.support.coupled import FIX, LONG, ScriptedModel, cost
from tests.support.programs import TASK

expect = pytest.importorskip("playwright.sync_api", reason="needs Playwright").expect
pytestmark = pytest.mark.slow


def test_the_keyboard_reaches_a_cut_a_cache_break_and_the_dearest_call(tab, server):
    heading, here = tab.get_by_role("heading", level=1), tab.locator(".step.here")

    def press(keys, arm, step):
        for key in keys:
            tab.keyboard.press(key)
        expect(tab).to_have_url(re.compile(f"&in={arm}&step={step}$"))
        expect(here.locator("> summary:focus")).to_contain_text(f"Step {step}")

    tab.goto(f"{server.address}#sort=name")
    expect(tab.locator("#totals tbody")).to_contain_text("removed")
    tab.keyboard.type("/sec")
    expect(tab.locator("#task-list a")).to_have_text(["second"])
    tab.keyboard.press("Enter")
    tab.keyboard.press("Enter")
    expect(heading).to_have_text("second")
    press("c", "truncate", 2)
    expect(here.locator(".line.removed").get_by_text("200", exact=True)).to_have_count(2)
    press("b", "control", 3)
    expect(here).to_contain_text("The cache broke at this call.")
    press("jl", "truncate", 3)
    press("kkh", "control", 1)
    tab.keyboard.press("Enter")
    expect(here).to_contain_text("The model called bash")
    press("d", "control", 3)
    press("d", "truncate", 3)

    tab.go_back()
    press("", "control", 3)
    tab.reload()
    press("", "control", 3)
    tab.keyboard.press("u")
    expect(tab.locator("#task-list a")).to_have_text(["second"])
    expect(tab.locator("#task-list a")).to_be_focused()


def test_what_a_model_or_an_address_holds_stays_text(tab, server, marked_up):
    tab.goto(f"{server.address}#task=first")
    expect(tab.locator(".step")).to_have_count(7)
    assert tab.locator("pre").count() == 0
    tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    expect(tab.locator(".step h4 + pre").get_by_text(marked_up.markup, exact=True)).to_have_count(7)
    for place in (".line.removed", ".line.plus", ".preview .command", ".preview .output"):
        expect(tab.locator(place).filter(has_text=marked_up.markup)).not_to_have_count(0)
    assert "\\u001b[2J\\u202e<img" in tab.locator("main").inner_text()
    assert tab.locator("body :is(img, script, b)").count() == 0

    tab.goto(f"{server.address}#task=<b>bold</b>")
    expect(tab.locator(".warning")).to_have_text("The run has no task <b>bold</b>.")


def test_a_run_without_traces_opens_with_its_rows(tab, marked_up, tmp_path):
    shutil.copytree(marked_up.path, tmp_path / "run", ignore=shutil.ignore_patterns("traces", "transcripts"))
    with ViewerServer(RunReader(tmp_path / "run")) as server, tab:
        tab.goto(server.address)
        tab.get_by_label("Ending").select_option("finished")
        tab.get_by_role("link", name="first").click()
        expect(tab.locator(".step")).to_have_count(7)
        expect(tab.locator(".overview .warning")).not_to_have_count(0)
        expect(tab.get_by_role("button", name="Next cut")).to_be_disabled()
        tab.get_by_role("button", name="Dearest call").click()
        expect(tab.locator(".step.here")).to_contain_text("15,000 written to the cache")


def test_coupled_arms_show_their_common_steps_once_and_then_the_fork(experiment, upstream, cli, tab):
    upstream.answer = ScriptedModel("ls", LONG, FIX)
    arms = {
        name: {"interventions": [{"kind": kind}]} for name, kind in (("cut", "truncate"), ("idle", "noop"))
    }
    options = (*upstream.paid, "budget_usd=20", "coupled=true", "suite.path=suite")
    result = experiment(arms, *options, files=TASK, sandbox="local")
    reader, task = RunReader(result.run.path), result.by_arm["cut"].trial.task
    assert any(call.warming for call in result.calls_of("cut"))
    line = reader.trial(task, "cut").trial
    assert (line.steps, line.dollars) == (4, pytest.approx(cost(result, "cut")))

    shown = cli("show", result.run.path, task).out
    assert re.findall(r"^Step (\d) ·", shown, re.MULTILINE) == list("123434")
    assert "Steps 1 to 2: the same as in control, above.\n\n── cut forks here\n\nStep 3" in shown
    assert "idle: It never forked" in shown
    assert cli("show", result.run.path, task, "--arm", "cut").out.count("· shared") == 2

    with ViewerServer(reader) as server, tab:
        tab.goto(f"{server.address}#task={task}")
        expect(tab.locator(".common .step")).to_have_count(2)
        expect(tab.locator(".step")).to_have_count(6)
        expect(tab.locator(".fork")).to_have_text("cut forks here")
        tab.keyboard.press("f")
        expect(tab.locator(".step.here")).to_contain_text("The tool edited the output of step 2")
        tab.keyboard.press("k")
        expect(tab.locator(".common .step.here")).to_contain_text("Step 2")
        tab.keyboard.press("j")
        expect(tab).to_have_url(re.compile("&in=cut&step=3$"))


@pytest.mark.installs
def test_claude_code_behind_distil_leads_from_the_list_to_a_cut_and_the_dearest_call(experiment, tab):
    result = experiment(
        {},
        *("agent=claude_code", "model=claude-sonnet-4-6", "+provider.effects.distil.solve=-1"),
        *("provider.delegate_chance=0", "provider.expand_chance=0"),
        defaults=[{"/arm@arms.distil": "distil_proxy"}],
        analysis={"control": "control"},
    )
    assert result.code == 0, result.err
    here = tab.locator(".step.here")
    with ViewerServer(RunReader(result.run.path)) as server, tab:
        tab.goto(server.address)
        expect(tab.locator("#totals tr", has_text="distil").locator("td").nth(1)).to_contain_text("removed")
        tab.get_by_role("link", name="The arms disagree on 1 task").click()
        tab.get_by_role("link", name=result.by_arm["distil"].trial.task).click()
        expect(tab.locator(".overview h2 + p")).to_have_text(
            [re.compile("^solved"), re.compile("^not solved")]
        )

        tab.get_by_role("button", name="Next cut").click()
        expect(tab).to_have_url(re.compile("&in=distil&"))
        expect(here.locator(".difference").first).to_contain_text("the output of step")
        expect(here.locator(".line.removed").first).to_be_visible()
        expect(here.locator(".line.added").filter(has_text="handle=").first).to_be_visible()

        tab.get_by_role("button", name="Dearest call").click()
        dearest = max(result.calls_of("control") + result.calls_of("distil"), key=lambda call: call.cost_usd)
        calls = result.calls_of(dearest.trial.arm)
        expect(tab).to_have_url(re.compile(f"&in={dearest.trial.arm}&step={calls.index(dearest) + 1}$"))
        expect(here).to_be_in_viewport()
        expect(here.locator(".figures strong")).to_have_text(f"${dearest.cost_usd:.4f}")
