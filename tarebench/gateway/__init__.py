"""The gateway, which every model call passes last before the provider. `pipeline.py` is its core."""

from tarebench.gateway.ledger import Ledger
from tarebench.gateway.server import Gateway
from tarebench.gateway.session import Session

__all__ = ["Gateway", "Ledger", "Session"]
