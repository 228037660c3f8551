"""The state that every request shares."""

import time

from . import db


class Desk:
    def __init__(self, clock=time.time, hash_rounds=200_000):
        self.db = db.connect()
        self.clock = clock
        self.hash_rounds = hash_rounds
        self.holidays = set()  # of datetime.date
        self.outbox = []  # of (address, subject, text)
        self.failed_logins = {}

    def now(self):
        return int(self.clock())

    def run(self, sql, *values):
        return self.db.execute(sql, values)

    def one(self, sql, *values):
        return self.run(sql, *values).fetchone()

    def column(self, sql, *values):
        return [row[0] for row in self.run(sql, *values)]
