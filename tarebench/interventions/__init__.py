"""The changes under test."""

from tarebench.core.kinds import Kinds
from tarebench.interventions.base import Intervention, OutputCutter, RequestIntervention

INTERVENTIONS: Kinds[Intervention] = Kinds(
    "interventions",
    noop="tarebench.interventions.base:RequestIntervention",
    truncate="tarebench.interventions.truncate:Truncate",
    distil="tarebench.interventions.distil:Distil",
)

__all__ = ["INTERVENTIONS", "Intervention", "OutputCutter", "RequestIntervention"]
