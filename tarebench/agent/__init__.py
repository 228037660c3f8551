"""The agents that work on tasks."""

from tarebench.agent.base import Agent, Assignment
from tarebench.core.kinds import Kinds

AGENTS: Kinds[Agent] = Kinds(
    "agents",
    builtin="tarebench.agent.builtin:Builtin",
    command="tarebench.agent.command:Command",
    claude_code="tarebench.agent.claude_code:ClaudeCode",
    codex="tarebench.agent.codex:Codex",
    opencode="tarebench.agent.opencode:OpenCode",
)

__all__ = ["AGENTS", "Agent", "Assignment"]
