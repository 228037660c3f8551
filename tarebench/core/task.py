"""A unit of work for an agent."""

from pathlib import Path

from pydantic import Field

from tarebench.core.models import Frozen, Json
from tarebench.core.recipe import Environment


class Solution(Frozen):
    """The known answer. Only `tasks check` and the simulated provider read it."""

    script: str
    """Shell commands that solve the task when run in its workspace."""
    files: tuple[str, ...] = ()
    """The existing files that the script changes."""
    test_command: str | None = None
    """What the simulated agent runs as tests, when the task offers no visible ones."""


class Tree(Frozen):
    """A git tree, and the folder of packs that holds it."""

    store: Path
    id: str


class Task(Frozen):
    """A prompt, the workspace that it starts from, and what grading needs."""

    id: str
    prompt: str
    prompt_flags: tuple[str, ...] = ()
    """Reasons to doubt that the prompt is fair."""
    category: str = ""
    digest: str
    """A hash of all that defines the task, wherever it is stored."""
    image: str | None = None
    """None for the default sandbox image."""
    build: Path | None = None
    """A folder with a Dockerfile, from which the image is built if none is named."""
    environment: Environment | None = None
    """The dependencies of a mined task, which every kind of sandbox can install."""
    workdir: str = "/workspace"
    tree: Tree | None = None
    """Files unpacked into the workspace, with no history."""
    layers: tuple[Path, ...] = ()
    """Folders copied into the workspace, in order."""
    prelude: str = ""
    """Shell lines run before each command, such as activating an environment. They know $workspace."""
    test_command: str | None = None
    """The visible tests, which the agent may run."""
    answers: Json = Field(default_factory=dict, repr=False)
    """What the suite's grader needs. It never enters the agent's sandbox."""
    solution: Solution | None = Field(default=None, repr=False)
