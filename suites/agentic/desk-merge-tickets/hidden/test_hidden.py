import unittest
from datetime import UTC, date, datetime

from deskline import (
    api,
    attachments,
    comments,
    errors,
    search,
    sessions,
    sla,
    tags,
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


class SimpleMergeTest(DeskCase):
    def test_comments_move(self):
        old, new = self.ticket(), self.ticket()
        comments.add(self.desk, self.cy, old, "hello")
        self.assertEqual(
            self.call("POST", f"/tickets/{old}/merge", self.login(), into=new), (200, {"id": new})
        )
        self.assertEqual(comments.thread(self.desk, self.cy, new), ["hello"])


class MergeTest(DeskCase):
    def merge(self, old, into):
        return self.call("POST", f"/tickets/{old}/merge", self.login(), into=into)

    def test_everything_moves(self):
        old = self.ticket(priority="normal")
        self.time += 3600
        new = self.ticket(priority="low")
        for ticket, text in [(old, "a"), (new, "b"), (old, "c")]:
            comments.add(self.desk, self.cy, ticket, text)
            tags.add(self.desk, ticket, text)
            tags.add(self.desk, ticket, "same")
            for _ in range(8):
                attachments.add(self.desk, self.cy, ticket, text, b"")
        tickets.set_status(self.desk, new, "closed")
        self.desk.outbox.clear()
        self.merge(old, new)
        view = self.call("GET", f"/tickets/{old}", self.login())[1]
        self.assertEqual(
            (view["comments"], view["tags"], view["status"], view["due"]),
            (list("abc"), ["a", "b", "c", "same"], "open", march(4, 10)),
        )
        self.assertEqual((len(attachments.names(self.desk, old)), self.desk.outbox), (24, []))
        comments.add(self.desk, self.cy, old, "d")
        self.assertEqual(
            [mail[0] for mail in self.desk.outbox], ["ann@desk.example", "bob@desk.example"]
        )

    def test_chain(self):
        a, b, c, d = (self.ticket() for _ in range(4))
        self.merge(d, b)
        self.merge(b, a)
        self.assertEqual(self.merge(c, d), (200, {"id": a}))
        self.assertEqual(self.merge(a, d)[0], 400)
        self.time = march(20, 9)
        self.assertEqual((sla.overdue(self.desk), search.page(self.desk, self.ann)), ([a], [a]))
        fresh = self.ticket()
        self.assertEqual((fresh > d, tickets.get(self.desk, fresh)["assignee"]), (True, self.bob))

    def test_old_id_in_functions(self):
        old, new = self.ticket(), self.ticket()
        self.merge(old, new)
        eve = users.create(self.desk, "eve@desk.example", PASSWORD, "agent")
        tickets.assign(self.desk, old, eve)
        comments.add(self.desk, self.cy, new, "hello")
        self.assertIn("eve@desk.example", [mail[0] for mail in self.desk.outbox])
        tickets.set_status(self.desk, old, "waiting")
        self.assertEqual(tickets.get(self.desk, new)["status"], "waiting")

    def test_refusals(self):
        a, b, other = self.ticket(), self.ticket(), self.ticket(customer=self.di)
        self.assertEqual(
            [self.merge(b, into)[0] for into in (b, other, "1", True, None, 99)], [400] * 5 + [404]
        )
        self.assertEqual(
            self.call("POST", f"/tickets/{a}/merge", self.login("cy@home.example"), into=b)[0], 403
        )
