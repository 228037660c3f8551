"""The gateway on live work. It draws each session's arm, meters its calls, and is otherwise transparent."""

from tarebench.gateway.live.book import Book
from tarebench.gateway.live.server import LiveGateway, Plan

__all__ = ["Book", "LiveGateway", "Plan"]
