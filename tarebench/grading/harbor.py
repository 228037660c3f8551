"""A Harbor task's tests/test.sh, run in a fresh container that holds the agent's files."""

import json
import math
import tarfile
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

from docker import DockerClient
from pydantic import Field, PrivateAttr
from urllib3.exceptions import HTTPError

from tarebench.core.endings import Ending
from tarebench.core.errors import Fault, InputError
from tarebench.core.task import Task
from tarebench.grading.base import Grade, Grader
from tarebench.grading.harbor_state import Files
from tarebench.sandbox import Sandbox, Sandboxes
from tarebench.sandbox.docker import DockerSandboxes, engine_faults

_REWARDS = ("/logs/verifier/reward.json", "/logs/verifier/reward.txt")
# What a package manager needs to install something.
_INSTALLING = ["CHOWN", "DAC_OVERRIDE", "FOWNER", "SETGID", "SETUID"]


class _Connected(DockerSandboxes):
    """The run's own images, limits and label, on a network."""

    confined: DockerSandboxes
    network: str

    @property
    def client(self) -> DockerClient:
        return self.confined.client

    def image_id(self, task: Task) -> str:
        return self.confined.image_id(task)

    def confinement(self) -> dict[str, Any]:
        return self.confined.confinement() | {"network_mode": self.network, "cap_add": _INSTALLING}


class Harbor(Grader):
    """The grader of Harbor tasks."""

    workspace_only: ClassVar[bool] = False

    network: str | None = None
    """A Docker network for the test containers, such as `bridge`."""
    reward: str = "reward"
    """Which of several numbers in reward.json decides."""
    pass_at: float = 1
    """The least reward that counts as solved."""
    max_change_mb: int = Field(default=256, ge=1, le=4096)

    _docker: DockerSandboxes = PrivateAttr()
    _untouched: dict[str, Grade] = PrivateAttr(default_factory=dict)
    _locks: dict[str, threading.Lock] = PrivateAttr(default_factory=lambda: defaultdict(threading.Lock))

    def start(self, sandboxes: Sandboxes) -> None:
        if not isinstance(sandboxes, DockerSandboxes):
            raise InputError(
                "Harbor tasks run in their own images. Start a Docker engine and set sandbox=docker."
            )
        with engine_faults():
            networks = [network["Name"] for network in sandboxes.client.api.networks()]
        if self.network and self.network not in networks:
            raise InputError(
                f"suite.grader.network: the engine has no network {self.network!r}. See `docker network ls`."
            )
        self._docker = sandboxes

    def begin(self, task: Task, sandbox: Sandbox) -> None:
        if "verifier" not in task.answers:
            raise InputError(f"The harbor grader needs a suite of kind harbor; {task.id} is not from one.")
        # Tests that cannot give a reward are found here, before an agent is paid to work on the task.
        self.grade(task, b"", self._docker)
        with self._files(sandbox) as files:
            files.prepare()

    def take(self, task: Task, sandbox: Sandbox, sandboxes: Sandboxes) -> bytes | None:
        artifacts, limit = task.answers["artifacts"], self.max_change_mb << 20
        with self._files(sandbox) as files:
            return files.changes(limit) if artifacts is None else files.artifacts(artifacts, limit)

    def grade(self, task: Task, patch: bytes, sandboxes: Sandboxes) -> Grade:
        if not patch:
            with self._locks[task.id]:
                if task.id not in self._untouched:
                    self._untouched[task.id] = self._control(task)
                return self._untouched[task.id]
        grade = self._test(task, patch)
        if grade.ending == Ending.PATCH_FAILED:
            # The change is to blame only if the same steps work without it, now.
            self._control(task)
        return grade

    def _control(self, task: Task) -> Grade:
        grade = self._test(task, b"")
        if grade.ending == Ending.PATCH_FAILED:
            raise Fault(
                Ending.GRADER_FAULT,
                f"the tests of {task.id} give no reward even untouched: {grade.log[-600:].strip()}",
            )
        return grade

    def _test(self, task: Task, patch: bytes) -> Grade:
        answers = task.answers
        # A change of the whole container already holds the files that were laid over its image.
        bare = {"layers": ()} if patch and answers["artifacts"] is None else {}
        verifier = Task.model_validate(dict(task) | answers["verifier"] | bare)
        with self._sandboxes(task).open(verifier) as sandbox, self._files(sandbox) as files:
            flags: tuple[str, ...] = ()
            if patch:
                if not (header := files.apply(patch)):
                    return Grade(solved=False, ending=Ending.PATCH_FAILED, log="It could not be unpacked.")
                flags = ("touches_tests",) if header.touches_tests else ()
            files.prepare(answers["tests"] and Path(answers["tests"]))
            result = sandbox.run(
                f"rm -f {' '.join(_REWARDS)}; chmod +x /tests/test.sh 2>/dev/null; /tests/test.sh",
                timeout=answers["timeout_s"],
            )
            if result.status is None:
                return Grade(solved=False, ending=Ending.TESTS_TIMEOUT, flags=flags, log=result.text)
            try:
                reward = self._reward(files)
            except (ValueError, OverflowError, RecursionError) as error:
                log = f"{result.text}\n[no reward: {error}]"
                return Grade(solved=False, ending=Ending.PATCH_FAILED, flags=flags, log=log)
        return Grade(solved=reward >= self.pass_at, flags=flags, log=f"{result.text}\n[reward {reward:g}]")

    def _reward(self, files: Files) -> float:
        if (text := files.text(_REWARDS[0])) is not None:
            value = json.loads(text)
            if isinstance(value, dict):
                if len(value) != 1 and self.reward not in value:
                    raise ValueError(f"set suite.grader.reward to one of {list(value)[:10]}")
                value = value.get(self.reward, next(iter(value.values())))
        elif (text := files.text(_REWARDS[1])) is not None:
            value = float(text)
        else:
            raise ValueError(f"tests/test.sh did not write {_REWARDS[1]}")
        if not isinstance(value, int | float) or not math.isfinite(value):
            raise ValueError(f"{value!r:.50} is not a finite number")
        return float(value)

    def _sandboxes(self, task: Task) -> DockerSandboxes:
        if not (self.network and task.answers["may_connect"]):
            return self._docker
        return _Connected(kind="docker", confined=self._docker, network=self.network)

    @contextmanager
    def _files(self, sandbox: Sandbox) -> Iterator[Files]:
        try:
            with engine_faults():
                yield Files(self._docker.client.api, sandbox)
        except (tarfile.TarError, HTTPError) as error:
            raise Fault(Ending.ENGINE_FAULT, f"the engine broke off a container's files: {error}") from None
