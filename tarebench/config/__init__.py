"""From YAML and overrides to a validated Config."""

from tarebench.config.compose import compose, experiments

__all__ = ["compose", "experiments"]
