"""A program's input and output, carried by shell commands, for a plug-in's sandbox that has only a shell."""

import selectors
import shlex
import socket
import threading
from contextlib import suppress

from tarebench.core.errors import Fault
from tarebench.sandbox.base import Sandbox
from tarebench.sandbox.process import Process
from tarebench.sandbox.streams import Stream, framed

_PIECE = 1 << 16
_IDLE_SECONDS = 0.1
# A pipe that is opened in both directions never waits for its other end. `read -t 0` takes nothing from it.
_EXCHANGE = f"""
[ -e status ] && exec cat err
cat 1<>input
exec <>output
if read -t 0; then dd bs={_PIECE} count=1; fi
exit 3
"""
_RUNNING = 3


def polled(sandbox: Sandbox, program: str) -> Stream:
    """What `Sandbox.attach` returns. Nothing passes while the sandbox runs another command."""
    process = Process(sandbox)
    sandbox.must(f"mkfifo {process.folder}/input {process.folder}/output")
    process.start(f"exec {shlex.quote(program)} <>{process.folder}/input 1<>{process.folder}/output")
    ours, theirs = socket.socketpair()

    def carry() -> None:
        script, busy = f"exec 2>/dev/null; cd {process.folder} || exit{_EXCHANGE}", True
        with ours, selectors.DefaultSelector() as selector, suppress(OSError, Fault):
            selector.register(ours, selectors.EVENT_READ)
            while True:
                ready = selector.select(0 if busy else _IDLE_SECONDS)
                if not (data := ours.recv(_PIECE) if ready else b"") and ready:
                    return
                result = sandbox.shell.run(script, timeout=60, cap=_PIECE, stdin=data)
                ours.sendall(framed(result.output))
                if result.status != _RUNNING:
                    return
                busy = bool(data or result.output)

    thread = threading.Thread(target=carry, name="polling", daemon=True)
    thread.start()

    def close() -> None:
        theirs.close()
        thread.join()
        with suppress(Fault):  # The sandbox may be gone.
            process.stop()
            process.remove()

    return Stream(theirs, process.status, close)
