"""Grades SWE-bench patches with the official code, several at once, until its input closes.

Each line in is a JSON request: `id`, `row`, `patch` (base64), `timeout` (seconds) and `container` (arguments
of `containers.create`). The first line out is {"id": 0, "swebench": VERSION}. Each later one has a request's
`id` and either `grade`, or `fault` and `detail`.
"""

import base64
import json
import os
import re
import shutil
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

import docker
from confined import Container
from guard import Guard

# Importing the harness would otherwise load the keys in any .env file above the installed package.
os.environ["PYTHON_DOTENV_DISABLED"] = "1"

import swebench
from swebench.harness.run_evaluation import run_instance
from swebench.harness.utils import make_test_spec

Json = dict[str, Any]
LOG_CHARACTERS = 100_000
# Only its log tells these from real faults. That also quotes the patch, but never at the start of a line.
FAILURES = {
    "patch_failed": r"^\d[^\n]{22} - INFO - >>>>> Patch Apply Failed:",
    "tests_timeout": r"^swebench\S*EvaluationError: Error in evaluation for \S+ Test timed out",
}


def grade(request: Json, container: Container, guard: Guard) -> Json:
    # Cached reports, log folders and loggers all go by these ids, so no two gradings share one.
    name = f"{request['id']}_{request['row']['instance_id']}"
    folder = Path("logs", "run_evaluation", name)
    spec = make_test_spec(request["row"] | {"instance_id": name})
    prediction = {"instance_id": name, "model_name_or_path": "agent", "model_patch": ""}
    try:
        result = run_instance(
            spec, prediction, container.client, name, request["timeout"], skip_patch=not request["patch"]
        )
        log = (folder / "agent" / name / "run_instance.log").read_bytes().decode()
    finally:
        shutil.rmtree(folder, ignore_errors=True)

    if not container.alive():
        detail = "the test container ended early" if container.id else "no test container could be made"
        return {"fault": "engine_fault", "detail": f"{detail}: {last_error(log)}"}
    report = result[1][name] if result else {}
    failure = next((ending for ending, mark in FAILURES.items() if re.search(mark, log, re.M)), None)
    ending = "finished" if report else "patch_failed" if container.unrestorable else failure
    if not ending:
        return {"fault": "grader_fault", "detail": f"the official grader gave no report: {last_error(log)}"}

    flags = guard.flags
    if container.tests.cut:
        flags.add("output_cut")
    if report and "tests_status" not in report:
        flags.add("no_test_results")
    notes = [f"Put back before testing: {path}" for path in guard.undone[:100]]
    for group, tests in report.get("tests_status", {}).items():
        notes += [f"{group} failed: {test}" for test in tests["failure"][:100]]
    output = (container.tests.text() or log)[-LOG_CHARACTERS:]
    return {
        "grade": {
            "solved": report.get("resolved", False),
            "ending": ending,
            "flags": sorted(flags),
            "log": "\n".join([output, *notes]),
        }
    }


def last_error(log: str) -> str:
    errors = re.findall(r"^[\w.]*(?:Error|Exception|NotFound): (.*)", log, re.M)
    return str(errors[-1][:500]) if errors else "no error was logged"


class Server:
    def __init__(self) -> None:
        self._engine = docker.from_env(timeout=600, max_pool_size=128)
        self._replies = os.fdopen(os.dup(1), "w")
        self._lock = threading.Lock()
        self._open: set[Container] = set()

    def serve(self) -> None:
        # The official code prints, which must not get among the replies.
        for descriptor in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        try:
            self._reply({"id": 0, "swebench": swebench.__version__})
            for line in sys.stdin:
                request = json.loads(line)
                guard = Guard(request["row"])
                container = Container(
                    self._engine, request["container"], base64.b64decode(request["patch"]), guard
                )
                self._open.add(container)
                threading.Thread(target=self._answer, args=(request, container, guard), daemon=True).start()
        finally:
            for container in list(self._open):
                container.remove()

    def _answer(self, request: Json, container: Container, guard: Guard) -> None:
        try:
            reply = grade(request, container, guard)
        except (docker.errors.DockerException, OSError) as error:
            reply = {"fault": "engine_fault", "detail": f"the Docker engine failed: {error}"}
        except Exception as error:
            reply = {"fault": "grader_fault", "detail": f"the grader failed: {error!r}"}
        container.remove()
        self._open.discard(container)
        self._reply({"id": request["id"], **reply})

    def _reply(self, message: Json) -> None:
        with self._lock:
            print(json.dumps(message), file=self._replies, flush=True)


def main() -> None:
    server = Server()
    folder = Path(tempfile.mkdtemp(prefix="tarebench-swebench-"))
    try:
        os.chdir(folder)
        # The official code cleans up with the `docker` program, which may be missing or know another
        # engine, and waits 15 seconds for each stop. We remove the containers, so it gets an idle one.
        (folder / "docker").symlink_to(str(shutil.which("true")))
        os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"
        server.serve()
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        # The official code's threads would keep the interpreter waiting.
        os._exit(0)


if __name__ == "__main__":
    main()
