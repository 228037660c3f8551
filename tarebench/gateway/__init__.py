"""The one meter. Every model call passes here, last before the provider."""

from tarebench.gateway.ledger import Ledger
from tarebench.gateway.server import Gateway
from tarebench.gateway.session import Session

__all__ = ["Gateway", "Ledger", "Session"]
