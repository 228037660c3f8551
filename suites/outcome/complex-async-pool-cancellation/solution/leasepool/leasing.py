import asyncio
from contextlib import asynccontextmanager


@asynccontextmanager
async def lease(pool):
    conn = await pool.acquire()
    broken = False
    try:
        yield conn
    except (ConnectionError, asyncio.CancelledError):
        broken = True
        raise
    finally:
        pool.release(conn, broken)
