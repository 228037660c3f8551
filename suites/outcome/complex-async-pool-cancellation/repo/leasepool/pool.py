import asyncio
from collections import deque


class PoolClosed(Exception):
    pass


class Pool:
    def __init__(self, connect, disconnect, size):
        self._connect = connect
        self._disconnect = disconnect
        self._size = size
        self._count = 0
        self._idle = []
        self._waiters = deque()
        self._closed = False

    async def acquire(self):
        while not self._closed:
            if self._idle:
                return self._idle.pop()
            if self._count < self._size:
                conn = await self._connect()
                self._count += 1
                return conn
            waiter = asyncio.get_running_loop().create_future()
            self._waiters.append(waiter)
            await waiter
        raise PoolClosed

    def release(self, conn, broken=False):
        if broken:
            self._disconnect(conn)
        else:
            self._idle.append(conn)
        if self._waiters:
            waiter = self._waiters.popleft()
            if not waiter.done():
                waiter.set_result(None)

    def recycle(self):
        while self._idle:
            self._disconnect(self._idle.pop())
            self._count -= 1

    async def close(self):
        self._closed = True
        self.recycle()
