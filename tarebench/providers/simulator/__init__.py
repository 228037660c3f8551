"""A provider that behaves like a coding agent's model. It is evidence about the harness only."""

from tarebench.providers.simulator.policy import Behaviour, Policy
from tarebench.providers.simulator.provider import SimulatedProvider
from tarebench.providers.simulator.server import Simulator

__all__ = ["Behaviour", "Policy", "SimulatedProvider", "Simulator"]
