import asyncio
import unittest

from leasepool.leasing import lease
from leasepool.pool import Pool


class PoolTest(unittest.IsolatedAsyncioTestCase):
    async def test_limit(self):
        opened = []

        async def connect():
            await asyncio.sleep(0)
            opened.append(object())
            return opened[-1]

        async def use():
            async with lease(pool):
                await asyncio.sleep(0)

        pool = Pool(connect, lambda conn: None, 2)
        await asyncio.gather(*(use() for _ in range(5)))
        self.assertEqual(len(opened), 2)
