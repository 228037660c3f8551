"""The official SWE-bench grader, in a long-lived process of its own."""

import base64
import threading
from typing import Literal

from pydantic import Field, PrivateAttr

from tarebench.core.clock import paused
from tarebench.core.endings import Ending
from tarebench.core.errors import Fault, InputError
from tarebench.core.installed import require
from tarebench.core.models import digest
from tarebench.core.task import Task
from tarebench.grading.base import Grade, Grader
from tarebench.grading.swebench_program import FOLDER, GraderProcess, in_container, in_process
from tarebench.sandbox import Sandbox, Sandboxes, changes
from tarebench.sandbox.docker import DockerSandboxes

VERSION = "5.0.2"
_SETUP_SECONDS = 1800
_MOST_GRADINGS = 3


class SweBench(Grader):
    """The grader of SWE-bench instances."""

    runs_in: Literal["extra", "image"] = "extra"
    """Where the official code runs: in this Python, or in the image of graders/swebench/Dockerfile."""
    timeout_s: float = Field(default=1800, gt=0, le=86_400)
    """For an instance's evaluation script: installing the project and running its tests."""
    network: str | None = None
    """A Docker network for the test containers, such as `bridge`."""
    engine_socket: str | None = None
    """Unused. The grader's image reaches the run's own engine over a bridge."""

    _program: GraderProcess | None = PrivateAttr(default=None)
    _closed: bool = PrivateAttr(default=False)
    _lock: threading.Lock = PrivateAttr(default_factory=threading.Lock)

    def check(self) -> None:
        if self.runs_in == "extra" and (found := require("swebench", "swebench")) != VERSION:
            raise InputError(
                f"The grader needs swebench {VERSION}, and {found} is installed. "
                f"Run pip install swebench=={VERSION}, or set suite.grader.runs_in=image."
            )

    def versions(self) -> dict[str, str]:
        program = [path.read_text() for glob in ("*.py", "*.sh") for path in sorted(FOLDER.glob(glob))]
        return {"swebench": VERSION, "swebench_program": digest(program)[:16]}

    def start(self, sandboxes: Sandboxes) -> None:
        docker = _docker(sandboxes)
        if self.network and self.network not in [network["Name"] for network in docker.client.api.networks()]:
            raise InputError(
                f"suite.grader.network: the engine has no network {self.network!r}. See `docker network ls`."
            )
        self._closed = False
        try:
            self._running(docker)
        except Fault as fault:
            raise InputError(f"The SWE-bench grader did not start: {fault}") from None

    def add_tests(self, task: Task, sandbox: Sandbox) -> None:
        changes.apply(sandbox, task.answers["test_patch"].encode())

    def grade(self, task: Task, patch: bytes, sandboxes: Sandboxes) -> Grade:
        docker = _docker(sandboxes)
        if "eval_script" not in task.answers:
            raise InputError(
                f"The swebench grader needs a suite of kind swebench; {task.id} is not from one."
            )
        # Every script runs `pip install`, which without a network should give up at once.
        reach = {"network_mode": self.network} if self.network else {"environment": {"PIP_RETRIES": "0"}}
        request = {
            # By id, so that the patch is tested on the very image that the agent had.
            "row": task.answers | {"image": docker.image_id(task)},
            "patch": base64.b64encode(patch).decode(),
            "timeout": self.timeout_s,
            "container": docker.confinement() | reach,
        }
        for _ in range(_MOST_GRADINGS):
            before = paused()
            reply = self._running(docker).ask(request, self.timeout_s + _SETUP_SECONDS)
            if "fault" in reply:
                raise Fault(Ending(reply["fault"]), reply["detail"])
            grade = Grade.model_validate(reply["grade"])
            # The official code's timer counts a pause, so a timeout that spans one proves nothing.
            spans_pause = grade.ending == Ending.TESTS_TIMEOUT and paused() != before
            # For a moment the engine calls a killed container running, and its tests seem to have crashed.
            if not (spans_pause or "no_test_results" in grade.flags):
                break
        return grade

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._program:
                self._program.close()

    def _running(self, docker: DockerSandboxes) -> GraderProcess:
        with self._lock:
            if self._closed:
                raise Fault(Ending.GRADER_FAULT, "the grader was closed")
            if not (self._program and self._program.running):
                if self.runs_in == "image":
                    image = docker.images.build(FOLDER, BASE=docker.base_image)
                    self._program = in_container(docker, image)
                else:
                    self._program = in_process(docker.engine)
            return self._program


def _docker(sandboxes: Sandboxes) -> DockerSandboxes:
    if not isinstance(sandboxes, DockerSandboxes):
        raise InputError(
            "SWE-bench tasks run in their own images. Start a Docker engine and set sandbox=docker."
        )
    return sandboxes
