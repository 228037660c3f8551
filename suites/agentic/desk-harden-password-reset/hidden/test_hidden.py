import unittest
from datetime import UTC, date, datetime

from deskline import (
    api,
    attachments,
    comments,
    errors,
    resets,
    sessions,
    sla,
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


class SimpleResetTest(DeskCase):
    def test_works_once(self):
        resets.request(self.desk, "cy@home.example")
        token = self.desk.outbox[-1][2].removeprefix("Your code: ")
        resets.complete(self.desk, token, "another dummy one")
        self.assertTrue(sessions.login(self.desk, "cy@home.example", "another dummy one"))
        self.assertRaises(errors.Unauthorized, resets.complete, self.desk, token, PASSWORD)


class ResetTest(DeskCase):
    def ask(self, email="cy@home.example"):
        self.assertIsNone(resets.request(self.desk, email))
        return self.desk.outbox[-1][2].removeprefix("Your code: ")

    def use(self, token):
        resets.complete(self.desk, token, PASSWORD)

    def refusal(self, token):
        with self.assertRaises(errors.Unauthorized) as caught:
            self.use(token)
        return str(caught.exception)

    def test_random_and_not_stored(self):
        first, second = self.ask(), self.ask()
        self.assertNotEqual(first, second)
        self.assertGreaterEqual(len(second), 22)
        self.assertNotIn(second, "".join(self.desk.db.iterdump()))

    def test_bad_tokens_look_alike(self):
        old, new, other = self.ask(), self.ask(), self.ask("di@home.example")
        messages = {self.refusal(old), self.refusal("made-up"), self.refusal("")}
        self.time += 1799
        self.use(new)
        messages |= {self.refusal(new), self.refusal(old)}
        self.time += 1
        self.assertEqual(messages, {self.refusal(other)})

    def test_short_password_keeps_token(self):
        token = self.ask()
        self.assertRaises(errors.Invalid, resets.complete, self.desk, token, "short")
        self.use(token)

    def test_addresses(self):
        self.assertIsNone(resets.request(self.desk, "nobody@home.example"))
        self.ask(" CY@home.example")
        self.assertEqual([mail[0] for mail in self.desk.outbox], ["cy@home.example"])

    def test_hourly_limit(self):
        self.use(self.ask())
        self.time += 3000
        self.ask("CY@home.example")
        third = self.ask()
        self.ask("Cy@home.example")
        self.assertEqual(len(self.desk.outbox), 3)
        self.use(third)
        self.time += 601
        self.ask()
        self.ask()
        self.assertEqual(len(self.desk.outbox), 4)

    def test_sessions_and_lockout(self):
        own, other = self.login("cy@home.example"), self.login()
        for _ in range(5):
            self.call("POST", "/login", email="cy@home.example", password="no")
        self.use(self.ask())
        self.assertEqual(
            [
                self.call("GET", "/tickets", t)[0]
                for t in (own, other, self.login("cy@home.example"))
            ],
            [401, 200, 200],
        )
