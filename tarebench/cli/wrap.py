"""The `wrap` command, which runs a user's agent behind the holdout's gateway."""

import os
import secrets
import signal
import subprocess
from argparse import REMAINDER, ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from tarebench.cli import live, wrap_settings
from tarebench.cli.wrap_target import target_of
from tarebench.core.errors import InputError
from tarebench.holdout.gateway import SessionRecorder
from tarebench.holdout.store import IDLE_S, Holdout

SESSION = "TAREBENCH_SESSION"
_PATHS_NAMED = 8
_TYPED = (signal.SIGINT, signal.SIGQUIT)
_FORWARDED = (*_TYPED, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2)


def arguments(parser: ArgumentParser) -> None:
    live.arguments(parser)
    parser.add_argument(
        "command", nargs=REMAINDER, metavar="-- COMMAND", help="your agent, and its arguments"
    )
    parser.usage = "%(prog)s [options] -- COMMAND [ARGUMENT ...]"


def main(args: Namespace) -> int:
    if not (command := args.command[args.command[:1] == ["--"] :]):
        raise InputError("Name the command to run, as in: tarebench wrap --arm truncate -- claude")
    outer = os.environ.get(SESSION)
    session, here = outer or secrets.token_hex(16), Path.cwd()
    project = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
    target, settings = target_of(command, args), wrap_settings.read(command)
    with ExitStack() as stack:
        stack.enter_context(wrap_settings.following(settings))
        gateway, recorder = stack.enter_context(
            live.holdout(target.args, wrap_id=session, project=str(project))
        )
        for variable in target.variables:
            if os.environ.get(variable) and not (outer or target.args.upstream):
                live.say(f"Your {variable} is not used. To send calls there, give it as --upstream.")
        wrap_settings.warn_of_bypass(settings, gateway.cloud_environment)
        command, environment = target.launch(gateway.url)
        inherited = {SESSION: session, "TAREBENCH_HOLDOUT_DIR": str(Holdout(args.store).path)}
        inherited |= gateway.cloud_environment
        try:
            child = subprocess.Popen(command, env=environment | inherited, close_fds=False)
        except OSError as error:
            live.say(f"Cannot run {command[0]}: {error.strerror}.")
            return 127 if isinstance(error, FileNotFoundError) else 126
        with _forwarding_signals(child):
            status = _wait(child, recorder)
            gateway.drain()
            _name_unmetered(gateway.unmetered)
            _close(recorder, status)
            stack.close()
    if status == -signal.SIGINT:
        # A shell stops its script only if the command died of the signal.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
    return status if status >= 0 else 128 - status


def _wait(child: "subprocess.Popen[bytes]", recorder: SessionRecorder) -> int:
    while True:
        with suppress(subprocess.TimeoutExpired):
            return child.wait(IDLE_S / 4)
        recorder.note_joined()  # Or a quiet session would count as closed.


def _name_unmetered(paths: Counter[str]) -> None:
    if paths:
        named = [f"POST {path} ({count})" for path, count in paths.most_common(_PATHS_NAMED)]
        more = f", and {len(paths) - len(named)} other paths" if len(paths) > len(named) else ""
        live.say(f"These calls passed unmetered, so any cost of theirs is missing: {', '.join(named)}{more}.")


def _close(recorder: SessionRecorder, status: int) -> None:
    stopped = {code for n in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP) for code in (-n, 128 + n)}
    recorder.note_joined(
        wraps=-1, ending="interrupted" if status in stopped else "error" if status else "finished"
    )
    if not recorder.joined:
        live.say("No session was recorded: no model call came through this wrap, or none could be stored.")
    elif any(session.arm == "holdout" for session in recorder.joined.values()):
        live.say("That session was held out.")  # A full-screen agent may have drawn over the first notice.


@contextmanager
def _forwarding_signals(child: "subprocess.Popen[bytes]") -> Iterator[None]:
    def send(number: int, _: object) -> None:
        # The terminal has sent the command its own Ctrl-C, and a second would make some agents quit.
        if not (number in _TYPED and _in_foreground()):
            child.send_signal(number)

    before = {number: signal.signal(number, send) for number in _FORWARDED}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _in_foreground() -> bool:
    with suppress(OSError), Path("/dev/tty").open("rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
