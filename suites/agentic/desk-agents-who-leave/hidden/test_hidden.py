import unittest
from datetime import UTC, date, datetime

from deskline import (
    api,
    attachments,
    comments,
    errors,
    sessions,
    sla,
    staffing,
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


class SimpleLeaveTest(DeskCase):
    def test_no_new_tickets(self):
        from deskline import staffing

        staffing.deactivate(self.desk, self.ann)
        self.assertEqual(tickets.get(self.desk, self.ticket())["assignee"], self.bob)


class LeaveTest(DeskCase):
    def owners(self, *ids):
        return [tickets.get(self.desk, n)["assignee"] for n in ids]

    def mailed(self, ticket):
        self.desk.outbox.clear()
        comments.add(self.desk, self.cy, ticket, "hello")
        return sorted(mail[0][:3] for mail in self.desk.outbox)

    def test_order_of_handover(self):
        ids = [self.ticket(priority=p) for p in ("low", "normal", "urgent", "normal")]
        for n in ids:
            tickets.assign(self.desk, n, self.ann)
        tickets.set_status(self.desk, ids[1], "waiting")
        eve = users.create(self.desk, "eve@desk.example", PASSWORD, "agent")
        for _ in range(2):
            staffing.deactivate(self.desk, self.ann)
        self.assertEqual(self.owners(*ids), [eve, eve, self.bob, self.bob])
        self.assertEqual(self.mailed(ids[0]), ["eve"])
        staffing.reactivate(self.desk, self.ann)
        self.assertEqual(
            (self.mailed(ids[0]), self.owners(ids[0], self.ticket())),
            (["ann", "eve"], [eve, self.ann]),
        )

    def test_reopening(self):
        ids = []
        for _ in range(2):
            ids.append(self.ticket())
            tickets.set_status(self.desk, ids[-1], "closed")
        staffing.deactivate(self.desk, self.ann)
        tickets.set_status(self.desk, ids[1], "closed")
        self.assertEqual(self.owners(*ids), [self.ann] * 2)
        self.assertEqual(self.mailed(ids[0]), ["bob"])
        tickets.set_status(self.desk, ids[1], "waiting")
        self.assertEqual(self.owners(*ids), [self.bob] * 2)

    def test_last_agent(self):
        ticket = self.ticket()
        for agent in (self.ann, self.bob):
            staffing.deactivate(self.desk, agent)
        self.assertEqual((self.owners(ticket), self.mailed(ticket)), ([None], []))
        self.assertRaises(errors.Invalid, tickets.assign, self.desk, ticket, self.ann)

    def test_sign_in(self):
        token = self.login()
        wrong = self.call("POST", "/login", email="ann@desk.example", password="no")
        staffing.deactivate(self.desk, self.ann)
        self.assertEqual(
            self.call("POST", "/login", email="ann@desk.example", password=PASSWORD), wrong
        )
        staffing.reactivate(self.desk, self.ann)
        self.assertEqual(
            [self.call("GET", "/tickets", t)[0] for t in (token, self.login())], [401, 200]
        )

    def test_only_agents(self):
        for change in (staffing.deactivate, staffing.reactivate):
            self.assertRaises(errors.Invalid, change, self.desk, self.cy)
            self.assertRaises(errors.NotFound, change, self.desk, 99)
