"""The timer that cuts off a call which makes no progress, or which an interrupted run cannot wait for."""

import asyncio
from collections.abc import Awaitable

from tarebench.core.endings import Ending
from tarebench.gateway.replies import Reply
from tarebench.gateway.session import Session

_CHECK_EVERY_S = 0.2
_QUIET_PAST_LIMIT_S = 120
# Under the ten seconds after which a server that is shutting down cancels its handlers.
_AFTER_INTERRUPTION_S = 8


async def cut_off_if_stalled(
    exchange: Awaitable[None], reply: Reply, session: Session, timeout_s: float, *, streamed: bool
) -> None:
    """Await `exchange`, which fills in `reply`, unless it stalls. Pings are no progress.

    Time is counted in checks, so none passes while the process is paused or its event loop is blocked.
    """
    loop = asyncio.get_running_loop()
    quiet_s = interrupted_s = 0.0
    read = 0
    timer: asyncio.TimerHandle
    error = {"type": "stalled", "message": ""}

    def check() -> None:
        nonlocal quiet_s, interrupted_s, read, timer
        new, read = reply.body[read:], len(reply.body)
        progress = reply.wire.is_progress(bytes(new)) if streamed else new.strip()
        quiet_s = 0 if progress else quiet_s + _CHECK_EVERY_S
        interrupted_s += _CHECK_EVERY_S if session.ending == Ending.INTERRUPTED else 0
        error["message"] = f"the reply made no progress for {quiet_s:.0f} s"
        overdue = streamed and session.seconds_left() <= 0
        if interrupted_s > _AFTER_INTERRUPTION_S:
            error.update(type="interrupted", message="the run was interrupted")
        elif overdue and quiet_s > min(_QUIET_PAST_LIMIT_S, session.limits.seconds / 2):
            session.stop(Ending.PROVIDER_OUTAGE, f"the provider stalled: {error['message']}")
        elif quiet_s <= timeout_s:
            timer = loop.call_later(_CHECK_EVERY_S, check)
            return
        cut_off.reschedule(0)

    timer = loop.call_later(_CHECK_EVERY_S, check)
    try:
        async with asyncio.timeout(None) as cut_off:
            await exchange
    except TimeoutError:
        if reply.error is not None:
            reply.error = error
    finally:
        timer.cancel()
