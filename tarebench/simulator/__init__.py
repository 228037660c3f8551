"""A Messages API server that behaves like a coding agent's model. It is evidence about the harness only."""

from tarebench.simulator.policy import Behaviour, Policy
from tarebench.simulator.provider import SimulatedProvider
from tarebench.simulator.server import Simulator

__all__ = ["Behaviour", "Policy", "SimulatedProvider", "Simulator"]
