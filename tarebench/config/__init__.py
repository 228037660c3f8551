"""The composition of YAML files and overrides into a validated Config."""

from tarebench.config.compose import choices, compose

__all__ = ["choices", "compose"]
