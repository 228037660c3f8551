"""Signal handlers that stop a run without losing what is paid for."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def stopping(ask_to_stop: Callable[[], None]) -> Iterator[None]:
    """Ctrl-C only asks, so that no row is lost between an answer and its record. A second one kills."""

    def handle(number: int, _: object) -> None:
        ask_to_stop()
        if number != signal.SIGHUP:  # A closing terminal sends this one twice.
            signal.signal(number, signal.SIG_DFL)

    wanted = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As under nohup.
        wanted.append(signal.SIGHUP)
    main = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, handle) for number in wanted if main}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
