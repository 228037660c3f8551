"""Places where an agent's commands run."""

from tarebench.core.kinds import Kinds
from tarebench.sandbox.base import Sandbox, Sandboxes
from tarebench.sandbox.shell import Result

SANDBOXES: Kinds[Sandboxes] = Kinds(
    "sandboxes",
    docker="tarebench.sandbox.docker:DockerSandboxes",
    local="tarebench.sandbox.local:LocalSandboxes",
)

__all__ = ["SANDBOXES", "Result", "Sandbox", "Sandboxes"]
