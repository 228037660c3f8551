"""The changes under test."""

from tarebench.core.kinds import Kinds
from tarebench.interventions.base import (
    Intervention,
    OutputCutter,
    RequestIntervention,
    SpawnIntervention,
    SpawnRequest,
)

INTERVENTIONS: Kinds[Intervention] = Kinds(
    "interventions",
    noop="tarebench.interventions.base:RequestIntervention",
    truncate="tarebench.interventions.truncate:Truncate",
    compact="tarebench.interventions.compact:Compact",
    mask="tarebench.interventions.mask:Mask",
    excerpt="tarebench.interventions.excerpt:Excerpt",
    digest="tarebench.interventions.digest:Digest",
    router="tarebench.interventions.router:Router",
    distil="tarebench.interventions.distil:Distil",
    proxy="tarebench.interventions.programs:Proxy",
    wrapper="tarebench.interventions.programs:Wrapper",
    hook="tarebench.interventions.programs:Hook",
    instructions="tarebench.interventions.programs:Instructions",
    mcp="tarebench.interventions.extensions:McpServer",
    plugin="tarebench.interventions.extensions:Plugin",
    skill="tarebench.interventions.extensions:Skill",
    settings="tarebench.interventions.extensions:AgentSettings",
)

__all__ = [
    "INTERVENTIONS",
    "Intervention",
    "OutputCutter",
    "RequestIntervention",
    "SpawnIntervention",
    "SpawnRequest",
]
