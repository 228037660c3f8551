"""A program that goes on running in a sandbox, between and beside its other commands."""

import shlex

from tarebench.sandbox.base import Sandbox

# With job control it gets a process group of its own, and so outlives the command that starts it.
_START = """
set -m
(set +m; bash {0}/script >{0}/out 2>{0}/err; echo $? >{0}/status) </dev/null >/dev/null 2>&1 &
echo $!
"""


class Process:
    """A background program. Its folder holds its output, a fresh home, and any files put there."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self.folder = sandbox.must('f=$(mktemp -d) && mkdir "$f/home" && echo "$f"').text.split()[-1]
        self._pid = 0

    def write(self, name: str, text: str) -> str:
        path = f"{self.folder}/{name}"
        self._sandbox.must(
            f"mkdir -p {shlex.quote(path.rpartition('/')[0])} && cat >{shlex.quote(path)}",
            stdin=text.encode(errors="replace"),
        )
        return path

    def start(self, script: str) -> None:
        self.write("script", f"export HOME={self.folder}/home\n{script}\n")
        self._pid = int(self._sandbox.must(_START.format(self.folder)).text.split()[-1])

    def status(self) -> int | None:
        """None while it runs."""
        said = self.ask(f"kill -0 {self._pid} && echo running; cat status").split()
        return int(said[-1]) if said and said[-1].isdecimal() else None if "running" in said else 137

    def stop(self) -> None:
        """Asked first, so that it can end the commands that it started in other groups."""
        group = f"-- -{self._pid}"
        waiting = f"for _ in {{1..40}}; do kill -0 {group} || break; sleep 0.05; done"
        self.ask(f"kill {group}; {waiting}; kill -9 {group}")

    def remove(self) -> None:
        """For a grader that takes the whole container, the folder would be part of the agent's change."""
        self.ask(f"rm -rf {self.folder}")

    def read(self, name: str, last: int = 100_000) -> str:
        return self.ask(f"tail -c {last} {shlex.quote(name)}", last + 1)

    def ask(self, command: str, cap: int = 100_000) -> str:
        """The output of a command in its folder. The task's prelude is skipped, as it may be slow."""
        script = f"exec 2>/dev/null; cd {self.folder} || cd /proc; {command}"
        return self._sandbox.shell.run(script, timeout=60, cap=cap).text
