"""The agents that work on tasks."""

from tarebench.agent.base import Agent, Assignment
from tarebench.core.kinds import Kinds

AGENTS: Kinds[Agent] = Kinds("agents", builtin="tarebench.agent.builtin:Builtin")

__all__ = ["AGENTS", "Agent", "Assignment"]
