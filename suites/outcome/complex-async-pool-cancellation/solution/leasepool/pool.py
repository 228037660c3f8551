import asyncio
from collections import deque


class PoolClosed(Exception):
    pass


class Pool:
    def __init__(self, connect, disconnect, size):
        self._connect = connect
        self._disconnect = disconnect
        self._size = size
        self._taken = 0  # slots set aside, connecting or on loan
        self._idle = []
        self._loans = {}
        self._waiters = deque()
        self._waking = 0
        self._epoch = 0
        self._closed = False
        self._drained = asyncio.Event()

    async def acquire(self):
        await self._take_slot()
        try:
            while not self._closed:
                epoch = self._epoch
                conn = self._idle.pop() if self._idle else await self._connect()
                if epoch == self._epoch:
                    self._loans[id(conn)] = conn, epoch
                    return conn
                self._disconnect(conn)
            raise PoolClosed
        except BaseException:
            self._free_slot()
            raise

    async def _take_slot(self):
        if self._closed:
            raise PoolClosed
        waiter = asyncio.get_running_loop().create_future()
        self._waiters.append(waiter)
        self._serve()
        if waiter.done() and self._waking:
            # Let those served earlier have the first pick of the idle connections.
            pause = asyncio.sleep(0)
        else:
            pause = waiter
        self._waking += 1
        try:
            await pause
        except asyncio.CancelledError:
            if not waiter.cancelled() and waiter.result():
                self._free_slot()
            raise
        finally:
            self._waking -= 1
        if not waiter.result():
            raise PoolClosed

    def _serve(self):
        while self._waiters and (self._closed or self._taken < self._size):
            waiter = self._waiters.popleft()
            if not waiter.done():
                waiter.set_result(not self._closed)
                self._taken += not self._closed
        if self._closed and not self._taken:
            self._drained.set()

    def _free_slot(self):
        self._taken -= 1
        self._serve()

    def release(self, conn, broken=False):
        if id(conn) not in self._loans:
            raise ValueError("connection is not on loan")
        _, epoch = self._loans.pop(id(conn))
        if broken or epoch != self._epoch:
            self._disconnect(conn)
        else:
            self._idle.append(conn)
        self._free_slot()

    def recycle(self):
        self._epoch += 1
        while self._idle:
            self._disconnect(self._idle.pop())

    async def close(self):
        self._closed = True
        self.recycle()
        self._serve()
        await self._drained.wait()
