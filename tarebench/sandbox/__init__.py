"""Places where an agent's commands run."""

from tarebench.core.kinds import Kinds, Spec
from tarebench.sandbox.base import Sandbox, Sandboxes
from tarebench.sandbox.shell import Result

SANDBOXES: Kinds[Sandboxes] = Kinds(
    "sandboxes",
    docker="tarebench.sandbox.docker:DockerSandboxes",
    local="tarebench.sandbox.local:LocalSandboxes",
)

__all__ = ["SANDBOXES", "Result", "Sandbox", "Sandboxes", "preferred"]


def preferred(spec: Spec) -> Sandboxes:
    """The sandboxes that `spec` asks for first. For `auto`, those are Docker's."""
    return SANDBOXES.build(spec | {"kind": "docker"} if spec.get("kind") == "auto" else spec, "sandbox")
