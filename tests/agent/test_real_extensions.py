"""Real agents with MCP servers, plug-ins, skills and settings, on the simulated provider."""

import json

import pytest

from tarebench.traces import read_trace
from tests.support.extensions import ANSWER

pytestmark = pytest.mark.installs

SKILL = "---\ndescription: Use it before any edit.\nallowed-tools: Bash\n---\n{}\n"
FILES = {
    "tools/brief/SKILL.md": SKILL.format("The text of the skill."),
    "tools/kit/.claude-plugin/plugin.json": '{"name": "helper"}',
    "tools/kit/skills/tidy/SKILL.md": SKILL.format("The text of the plug-in's skill."),
}
PLUGIN = {"kind": "plugin", "files": "tools/kit"}
BUILTIN = {"control": {"agent": {"kind": "builtin"}}}
RUN = ("agent=claude_code", "suite.path=suite", "provider.delegate_chance=0", "provider.use_chance=1")


def test_claude_code_calls_a_real_mcp_server_and_uses_a_plugin_and_a_skill(experiment, mcp_server, node_task):
    settings = {
        "kind": "settings",
        "env": {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": 4321},
        "settings": {"language": "Welsh"},
    }
    parts = [mcp_server, PLUGIN, {"kind": "skill", "files": "tools/brief"}, settings]
    # The plug-in starts the same server, from the first tool's files.
    own = {"command": "node", "args": ["/.tarebench/tools/0/server.mjs"], "env": {"LABEL": "Own"}}
    files = node_task | FILES | {"tools/kit/.mcp.json": json.dumps({"mcpServers": {"own": own}})}
    result = experiment(BUILTIN | {"tools": {"interventions": parts}}, *RUN, files=files)
    assert result.code == 0, result.err
    outcome, calls = result.by_arm["tools"], result.calls_of("tools")
    assert (outcome.ending, outcome.solved) == ("finished", True)
    assert outcome.claims == {"cost_usd": pytest.approx(sum(call.cost_usd for call in calls))}
    assert outcome.uses == {"mcp:index": 1, "plugin:helper": 2, "skill:brief": 1}
    assert outcome.actions == {"mcp": 1, "plugin": 2, "skill": 1, "settings": 1}
    assert ("mcp__index__find",) in [call.tools_called for call in calls]
    [path] = (result.run.path / "traces/tools").iterdir()
    *_, last = (sent.request for sent in read_trace(path).sent.values())
    assert last["max_tokens"] == 4321
    for text in (ANSWER, "Own: example", "text of the skill", "text of the plug-in's skill", "Welsh"):
        assert text in json.dumps(last)
    assert ["tools", "mcp:index", "1", "of", "1", "100%", "1"] in map(str.split, result.out.splitlines())


@pytest.mark.parametrize(
    ("part", "said"),
    [
        ({"kind": "mcp", "name": "index", "command": "no-such-server"}, "no-such-server: command not found"),
        (PLUGIN, "its MCP server plugin:helper:own has the status 'failed'"),
        ({"kind": "settings", "settings": {"permissions": 3}}, "Claude Code skipped the settings"),
    ],
    ids=["server", "plugin", "settings"],
)
def test_what_does_not_load_stops_the_run_before_any_call(experiment, node_task, part, said):
    files = node_task | FILES | {"tools/kit/.mcp.json": '{"mcpServers": {"own": {"command": "false"}}}'}
    result = experiment(BUILTIN | {"tools": {"interventions": [part]}}, *RUN, files=files)
    assert result.code != 0
    assert (result.calls, result.outcomes) == ([], [])
    assert said in " ".join((result.out + result.err).split())


def test_codex_calls_a_real_mcp_server_from_a_script(experiment, mcp_server, node_task):
    arms = BUILTIN | {"tools": {"model": "gpt-6.3-astra", "interventions": [mcp_server]}}
    result = experiment(arms, "agent=codex", *RUN[1:], "limits.steps=3", files=node_task)
    assert result.code == 0, result.err
    assert result.by_arm["tools"].uses == {"mcp:index": 1}
    [path] = (result.run.path / "traces/tools").iterdir()
    assert ANSWER in json.dumps([sent.request for sent in read_trace(path).sent.values()])
