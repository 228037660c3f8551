"""A desk with two agents, two customers and a clock that the test moves."""

import unittest
from datetime import UTC, datetime

from deskline import (
    api,
    sessions,
    tickets,
    users,
)
from deskline.app import Desk

PASSWORD = "a dummy password"


def march(day, hour, minute=0):
    """A moment in March 2025, when the 3rd was a Monday."""
    return int(datetime(2025, 3, day, hour, minute, tzinfo=UTC).timestamp())


class DeskCase(unittest.TestCase):
    def setUp(self):
        self.time = march(3, 10)
        self.desk = Desk(lambda: self.time, hash_rounds=1)
        self.addCleanup(self.desk.db.close)
        self.ann, self.bob = (
            users.create(self.desk, f"{name}@desk.example", PASSWORD, "agent")
            for name in ("ann", "bob")
        )
        self.cy, self.di = (
            users.create(self.desk, f"{name}@home.example", PASSWORD) for name in ("cy", "di")
        )

    def ticket(self, subject="Printer", priority="normal", customer=None):
        return tickets.create(self.desk, customer or self.cy, subject, priority)

    def login(self, email="ann@desk.example"):
        return sessions.login(self.desk, email, PASSWORD)

    def call(self, method, url, token=None, **body):
        return api.handle(self.desk, method, url, token, body)
