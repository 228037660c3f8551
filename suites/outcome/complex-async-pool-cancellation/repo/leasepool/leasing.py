from contextlib import asynccontextmanager


@asynccontextmanager
async def lease(pool):
    conn = await pool.acquire()
    try:
        yield conn
    except Exception:
        pool.release(conn, broken=True)
        raise
    else:
        pool.release(conn)
