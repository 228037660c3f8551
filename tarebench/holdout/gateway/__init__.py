"""The gateway on live work. It draws each session's arm, meters its calls, and is otherwise transparent."""

from tarebench.holdout.gateway.recorder import SessionRecorder
from tarebench.holdout.gateway.server import LiveGateway, Plan

__all__ = ["LiveGateway", "Plan", "SessionRecorder"]
