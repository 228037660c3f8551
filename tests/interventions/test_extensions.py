"""MCP servers, plug-ins, skills and settings: bad input, the gateway's checks, the verdict, and privacy."""

import json
from contextlib import suppress
from pathlib import Path

import pytest

from tarebench.analysis import summarize
from tarebench.core.privacy import scrub
from tarebench.interventions import INTERVENTIONS
from tarebench.report.benchmark import markdown
from tarebench.wire.anthropic.messages import keeps_prefix, layout
from tests.support.metered import metered
from tests.support.wires import KITS

SERVER = {"kind": "mcp", "name": "index", "command": "serve"}
SKILL, PLUGIN = {"kind": "skill", "files": "brief"}, {"kind": "plugin", "files": "kit"}
FILES = {
    "brief/SKILL.md": "\ufeff---\r\nname: terse\r\ndescription: Be brief.\r\n---\r\nSay less.\r\n",
    "manual/SKILL.md": "\ufeff---\r\ndisable-model-invocation: true\r\n---\r\nSay less.\r\n",
    "kit/.claude-plugin/plugin.json": '{"name": "helper"}',
    "torn/.claude-plugin/plugin.json": '{"name": ',
}


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True)
        Path(name).write_text(text)


@pytest.mark.parametrize(
    ("agent", "parts", "said"),
    [
        ("builtin", [SERVER], "The builtin agent takes no mcp"),
        ("builtin", [{"kind": "settings", "env": {"A": 1}}], "takes no env"),
        ("mini_swe_agent", [SKILL], "takes no skill"),
        ("mini_swe_agent", [{"kind": "settings", "settings": {"a": 1}}], "takes no settings"),
        ("claude_code", [SERVER, SERVER | {"command": "other"}], "mcp:index twice"),
        ("claude_code", [SKILL | {"files": "kit"}], "a folder that holds SKILL.md"),
        ("claude_code", [SKILL | {"files": "manual"}], "disable-model-invocation"),
        ("claude_code", [PLUGIN | {"files": "torn"}], "must be JSON"),
        ("claude_code", [PLUGIN | {"name": "other"}], "is called helper"),
        ("claude_code", [{"kind": "plugin", "image": "mine"}], "needs its name"),
        ("claude_code", [{"kind": "settings", "settings": {"env": {"ANTHROPIC_BASE_URL": "x"}}}], "itself"),
    ],
)
def test_an_arm_that_cannot_work_is_refused_before_any_call(experiment, agent, parts, said):
    arms = {"control": {"agent": {"kind": "builtin"}}, "tool": {"interventions": parts}}
    result = experiment(arms, f"agent={agent}", files=FILES, sandbox="local")
    assert (result.code, result.calls) == (2, [])
    assert said in " ".join(result.err.split())


@pytest.mark.parametrize("kit", KITS.values(), ids=KITS)
@pytest.mark.parametrize("started", [True, False])
def test_the_gateway_counts_uses_and_sends_nothing_without_the_server(kit, started):
    server = INTERVENTIONS.build(SERVER)
    server.watch(lambda: "No module named index")
    offered = "mcp__index__find" if started else "mcp__indexer__find"
    request = json.loads(json.dumps(kit.request()).replace('"bash"', f'"{offered}"'))
    with kit.server() as upstream, metered(upstream.url, server) as m:
        upstream.script = [kit.reply("Looking.", ("mcp__index__find", {}), ("mcp__indexer__find", {}))]
        with suppress(kit.sdk_error):
            kit.send(m.gateway.url, m.session.token, request, stream=True)
    assert (server.loaded, server.actions, len(upstream.seen)) == (started, started, started)
    if not started:
        assert m.session.ending.is_fault
        assert "No module named index" in m.session.detail


@pytest.mark.parametrize(
    ("spec", "name", "given", "used"),
    [
        (SKILL, "Skill", {"skill": "/brief"}, True),
        (SKILL, "Skill", {"skill": "terse"}, True),
        (SKILL, "Skill", {"skill": "briefing"}, False),
        (SKILL, "Bash", {"skill": "brief"}, False),
        (PLUGIN, "Agent", {"subagent_type": "helper:reviewer"}, True),
        (PLUGIN, "Agent", {"subagent_type": "helper"}, False),
        (PLUGIN, "ToolSearch", {"query": "select:mcp__plugin_helper_db__find"}, False),
        (PLUGIN, "Skill", "not an object", False),
    ],
)
def test_what_counts_as_use(files, spec, name, given, used):
    part = INTERVENTIONS.build(spec)
    assert part.confirm("Skills:\n- brief (terse): Be brief.") is None
    assert part.used_by({"name": name, "input": given}) is used


def test_a_skill_that_is_not_listed_is_not_loaded(files):
    assert "not among" in INTERVENTIONS.build(SKILL).confirm("Be brief.\n- briefing: Another.")


@pytest.mark.parametrize("spec", [SKILL, PLUGIN, SERVER | {"files": "kit"}])
def test_any_file_changes_the_hash_that_a_lock_holds(files, spec):
    before = INTERVENTIONS.build(spec).versions()
    Path(spec["files"], "notes.txt").write_text("More.")
    assert before
    assert INTERVENTIONS.build(spec).versions() != before


def test_no_text_of_the_environment_or_the_settings_is_published():
    parts = [
        SERVER | {"command": "hunter2", "env": {"LICENCE": "hunter2"}},
        {"kind": "settings", "env": {"PIN": "hunter2"}, "settings": {"tool": {"apiKey": ["hunter2"]}}},
    ]
    assert "hunter2" not in json.dumps(scrub({"interventions": parts}))


@pytest.mark.parametrize("every", [0, 4])
def test_a_tool_that_is_loaded_gets_a_cost_verdict_whether_or_not_it_is_used(writer, every):
    run = writer({"plain": {}, "index": {"interventions": [SERVER]}}, tasks=40)
    for number, block in enumerate(run.blocks):
        for trial in block:
            calls = 2 * bool(every and number % every == 0)
            seen = {"actions": {"mcp": calls}, "uses": {"mcp:index": calls}} if trial.arm == "index" else {}
            run.call(trial, output=1300 + 10 * (number % 7) if seen else 1000)
            run.end(trial, **seen)
    summary = summarize(run.run)
    assert summary.contrasts[0].cost == "dearer"
    assert summary.arms["plain"].mediators.uses == ()
    assert any("never used mcp:index" in warning for warning in summary.warnings) == (not every)
    assert ("| 10 of 40 | 25% | 20 |" if every else "| 0 of 40 | 0% | 0 |") in markdown(summary)


def test_loading_a_deferred_tool_keeps_the_prompt_and_adds_its_definition():
    before = KITS["anthropic"].request()
    tool = {"name": "mcp__index__find", "input_schema": {"type": "object"}, "defer_loading": True}
    after = KITS["anthropic"].request([{"type": "tool_reference", "tool_name": tool["name"]}])
    after["tools"].append(tool)
    assert keeps_prefix(before, after)
    assert list(layout(after))[-2] == ("message:user", tool)
