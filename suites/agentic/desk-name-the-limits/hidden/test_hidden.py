import unittest
from datetime import UTC, date, datetime
from unittest import mock

from deskline import (
    api,
    attachments,
    comments,
    errors,
    passwords,
    search,
    sessions,
    sla,
    throttle,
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


class LoginTest(DeskCase):
    def test_idle_session_ends(self):
        token = self.login("Ann@desk.example")
        self.assertEqual(sessions.authenticate(self.desk, token), self.ann)
        self.time += 1800
        self.assertRaises(errors.Unauthorized, sessions.authenticate, self.desk, token)
        self.assertEqual(sessions.sweep(self.desk), 1)

    def test_guessing_is_slowed(self):
        statuses = [
            self.call("POST", "/login", email="ann@desk.example", password="no")[0]
            for _ in range(6)
        ]
        self.assertEqual(statuses, [401] * 5 + [429])
        self.time += 300
        self.assertTrue(self.login())

    def test_short_password(self):
        self.assertRaises(errors.Invalid, users.create, self.desk, "e@home.example", "short")


class TicketsTest(DeskCase):
    def test_quietest_agent_gets_it(self):
        ids = [self.ticket() for _ in range(3)]
        self.assertEqual(
            [tickets.get(self.desk, n)["assignee"] for n in ids], [self.ann, self.bob, self.ann]
        )

    def test_internal_comment_stays_inside(self):
        ticket = self.ticket()
        comments.add(self.desk, self.bob, ticket, "note", internal=True)
        self.assertEqual(comments.thread(self.desk, self.cy, ticket), [])
        self.assertEqual([mail[0] for mail in self.desk.outbox], ["ann@desk.example"])

    def test_customer_reopens(self):
        ticket = self.ticket()
        tickets.set_status(self.desk, ticket, "closed")
        comments.add(self.desk, self.cy, ticket, "again")
        self.assertEqual(tickets.get(self.desk, ticket)["status"], "open")

    def test_attachment(self):
        ticket = self.ticket()
        attachments.add(self.desk, self.cy, ticket, "a.txt", b"a")
        self.assertEqual(
            (attachments.names(self.desk, ticket), attachments.room(self.desk, ticket)),
            (["a.txt"], 19),
        )


class SlaTest(DeskCase):
    def test_weekend_and_holiday(self):
        self.time = march(7, 16)
        self.desk.holidays.add(date(2025, 3, 10))
        ticket = self.ticket(priority="urgent")
        self.time = march(11, 10)
        self.assertEqual((sla.due(self.desk, ticket), sla.overdue(self.desk)), (self.time, []))
        self.time += 1
        self.assertEqual(sla.overdue(self.desk), [ticket])


class ApiTest(DeskCase):
    def test_round_trip(self):
        customer, agent = self.login("cy@home.example"), self.login()
        self.assertEqual(
            self.call("POST", "/tickets", customer, subject="Printer"), (200, {"id": 1})
        )
        self.call("POST", "/tickets/1/comments", agent, text="Try now")
        self.call("POST", "/tickets/1/tags", agent, tag="Paper")
        view = self.call("GET", "/tickets/1", customer)[1]
        self.assertEqual(
            (view["comments"], view["tags"], view["assignee"]),
            (["Try now"], ["paper"], "ann@desk.example"),
        )
        self.assertEqual(self.call("GET", "/tickets?q=print", customer)[1], {"ids": [1]})

    def test_strangers(self):
        self.ticket()
        other = self.login("di@home.example")
        self.assertEqual(
            [self.call("GET", "/tickets/1", token)[0] for token in (None, other)], [401, 403]
        )
        self.assertEqual(self.call("GET", "/tickets", other)[1], {"ids": []})


class LimitsTest(DeskCase):
    def change(self, module, **values):
        self.enterContext(mock.patch.multiple(module, **values))

    def test_values(self):
        self.assertEqual(
            (
                passwords.MIN_LENGTH,
                passwords.SALT_BYTES,
                throttle.MAX_FAILURES,
                throttle.WINDOW_SECONDS,
            ),
            (12, 12, 5, 300),
        )
        self.assertEqual(
            (sessions.IDLE_SECONDS, sessions.LIFETIME_SECONDS, sessions.TOKEN_BYTES),
            (1800, 43200, 32),
        )
        self.assertEqual(
            (attachments.MAX_BYTES, attachments.MAX_FILES, search.PAGE_SIZE), (2097152, 20, 25)
        )

    def test_passwords(self):
        self.change(passwords, MIN_LENGTH=4, SALT_BYTES=7)
        self.assertRaisesRegex(errors.Invalid, "least 4 char", passwords.make, "abc", 1)
        self.assertEqual(len(passwords.make("abcd", 1).split("$")[1]), 14)

    def test_throttle(self):
        self.change(throttle, MAX_FAILURES=2, WINDOW_SECONDS=1000)
        for _ in range(2):
            throttle.record(self.desk, "e")
            self.time += 400
        self.assertRaises(errors.TooMany, throttle.check, self.desk, "e")
        self.time += 200
        throttle.check(self.desk, "e")

    def test_idle(self):
        self.change(sessions, IDLE_SECONDS=10, TOKEN_BYTES=48)
        self.assertEqual(len(self.login()), 64)
        self.assert_ends_after(10, 2)

    def test_lifetime(self):
        self.change(sessions, LIFETIME_SECONDS=20)
        self.assert_ends_after(20, 1)

    def assert_ends_after(self, seconds, swept):
        token = self.login()
        self.time += seconds - 1
        self.assertEqual(sessions.sweep(self.desk), 0)
        self.time += 1
        self.assertRaises(errors.Unauthorized, sessions.authenticate, self.desk, token)
        self.assertEqual(sessions.sweep(self.desk), swept)

    def test_attachments(self):
        self.change(attachments, MAX_BYTES=3, MAX_FILES=1)
        where = self.desk, self.cy, self.ticket(), "a"
        self.assertRaisesRegex(errors.Invalid, "hold 3 bytes", attachments.add, *where, b"abcd")
        attachments.add(*where, b"abc")
        self.assertRaisesRegex(errors.Invalid, "hold 1 file", attachments.add, *where, b"a")

    def test_pages(self):
        self.change(search, PAGE_SIZE=2)
        for _ in range(5):
            self.ticket()
        self.assertEqual(
            (search.page(self.desk, self.cy, "", 2), search.page_count(self.desk, self.cy)),
            ([3, 2], 3),
        )
