import asyncio
import functools
import unittest

from leasepool.leasing import lease
from leasepool.pool import Pool, PoolClosed


async def settle():
    for _ in range(25):
        await asyncio.sleep(0)


def stepped(test):
    """Run a test for a bounded number of loop turns, so that a hang is a failure."""

    @functools.wraps(test)
    def run(self):
        loop = asyncio.new_event_loop()
        task = loop.create_task(test(self))
        for _ in range(60):
            if not task.done():
                loop.run_until_complete(settle())
        finished = task.done()
        for other in asyncio.all_tasks(loop):
            other.cancel()
        loop.run_until_complete(settle())
        loop.close()
        self.assertTrue(finished, "hung")
        task.result()

    return run


class Hidden(unittest.TestCase):
    def make(self, size, manual=False):
        self.dials, self.closed = [], []

        async def connect():
            dial = asyncio.get_running_loop().create_future()
            self.dials.append(dial)
            name = f"c{len(self.dials)}"
            if manual:
                await dial
            return name

        self.pool = Pool(connect, self.closed.append, size)
        return self.pool

    async def ask(self, count):
        tasks = [asyncio.create_task(self.pool.acquire()) for _ in range(count)]
        await settle()
        return tasks

    @stepped
    async def test_failed_and_cancelled_connects_pass_the_slot_on(self):
        self.make(2, manual=True)
        a, b, c, d, e = await self.ask(5)
        self.assertEqual(len(self.dials), 2)
        self.dials[0].set_exception(OSError())
        await settle()
        b.cancel()
        await settle()
        self.assertIsInstance(a.exception(), OSError)
        self.assertEqual((b.cancelled(), self.dials[1].cancelled(), len(self.dials)), (True, True, 4))
        for dial in self.dials[2:]:
            dial.set_result(None)
        self.assertEqual((await c, await d, e.done()), ("c3", "c4", False))

    @stepped
    async def test_no_barging(self):
        for broken in (False, True):
            pool = self.make(1)
            conn = await pool.acquire()
            order = []

            async def use(name):
                async with lease(pool):
                    order.append(name)

            tasks = [asyncio.create_task(use(n)) for n in "ab"]
            await settle()
            pool.release(conn, broken=broken)
            await use("newcomer")
            await asyncio.gather(*tasks)
            self.assertEqual((order, len(self.dials)), (["a", "b", "newcomer"], 1 + broken))

    @stepped
    async def test_cancel_around_the_handover(self):
        for broken in (False, True):
            for cancel_first in (False, True):
                pool = self.make(1)
                conn = await pool.acquire()
                a, b, c = await self.ask(3)
                steps = [lambda: pool.release(conn, broken=broken), a.cancel]
                for step in steps[:: -1 if cancel_first else 1]:
                    step()
                got = await b
                await settle()
                self.assertEqual((a.cancelled(), c.done(), self.closed), (True, False, ["c1"] * broken))
                pool.release(got)
                self.assertEqual(await c, got)

    @stepped
    async def test_double_release_during_handover(self):
        pool = self.make(1)
        conn = await pool.acquire()
        await self.ask(1)
        pool.release(conn)
        self.assertRaises(ValueError, pool.release, conn)
        self.assertRaises(ValueError, pool.release, "stranger")

    @stepped
    async def test_recycle_idle_and_loaned(self):
        pool = self.make(2)
        one, two = await pool.acquire(), await pool.acquire()
        pool.release(one)
        pool.recycle()
        self.assertEqual(self.closed, ["c1"])
        pool.release(two)
        pool.release(await pool.acquire())
        self.assertEqual((await pool.acquire(), self.closed), ("c3", ["c1", "c2"]))

    @stepped
    async def test_recycle_while_connecting_and_during_handover(self):
        pool = self.make(1, manual=True)
        a, b, c = await self.ask(3)
        pool.recycle()
        for dial in (0, 1):
            self.dials[dial].set_result(None)
            await settle()
        pool.release(await a)
        pool.recycle()
        await settle()
        self.dials[2].set_result(None)
        self.assertEqual((a.result(), await b, c.done(), self.closed), ("c2", "c3", False, ["c1", "c2"]))

    @stepped
    async def test_close_drains(self):
        pool = self.make(2, manual=True)
        a, b, c = await self.ask(3)
        self.dials[0].set_result(None)
        conn = await a
        first, second = asyncio.create_task(pool.close()), asyncio.create_task(pool.close())
        await settle()
        self.assertIsInstance(c.exception(), PoolClosed)
        first.cancel()
        pool.release(conn)
        await settle()
        self.assertFalse(second.done())
        self.dials[1].set_result(None)
        await second
        await pool.close()
        (late,) = await self.ask(1)
        self.assertEqual([type(t.exception()) for t in (b, late)], [PoolClosed] * 2)
        self.assertEqual(self.closed, ["c1", "c2"])

    @stepped
    async def test_close_during_handover(self):
        for cancel in (False, True):
            pool = self.make(1)
            conn = await pool.acquire()
            (a,) = await self.ask(1)
            pool.release(conn)
            if cancel:
                a.cancel()
            await pool.close()
            self.assertEqual(self.closed, ["c1"])
            await settle()
            self.assertTrue(a.cancelled() if cancel else isinstance(a.exception(), PoolClosed))

    @stepped
    async def test_lease(self):
        pool = self.make(1)
        for error, closed in ((KeyError, []), (ConnectionResetError, ["c1"]), (asyncio.CancelledError, ["c1", "c2"])):
            with self.assertRaises(error):
                async with lease(pool):
                    raise error
            self.assertEqual(self.closed, closed)
        await pool.close()

    @stepped
    async def test_newcomer_leaves_the_freed_connection(self):
        pool = self.make(2)
        one, two = await pool.acquire(), await pool.acquire()
        (a,) = await self.ask(1)
        pool.release(one)
        pool.release(two, broken=True)
        self.assertEqual((await pool.acquire(), await a), ("c3", "c1"))

    @stepped
    async def test_close_waits_for_a_loan_whatever_came_before(self):
        pool = self.make(1)
        pool.release(await pool.acquire())
        conn = await pool.acquire()
        a, b = await self.ask(2)
        a.cancel()
        closing = asyncio.create_task(pool.close())
        asyncio.get_running_loop().call_soon(b.cancel)
        await settle()
        self.assertEqual((a.cancelled(), b.cancelled(), closing.done()), (True, True, False))
        pool.release(conn)
        await closing
        self.assertEqual(self.closed, ["c1"])
