"""From YAML and overrides to a validated Config."""

from tarebench.config.compose import choices, compose

__all__ = ["choices", "compose"]
