import unittest
from datetime import UTC, date, datetime

from deskline import (
    api,
    attachments,
    comments,
    errors,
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


class SimplePauseTest(DeskCase):
    def test_an_hour_of_waiting(self):
        ticket = self.ticket(priority="urgent")
        tickets.set_status(self.desk, ticket, "waiting")
        self.time += 3600
        tickets.set_status(self.desk, ticket, "open")
        self.assertEqual(sla.due(self.desk, ticket), march(3, 13))


class PauseTest(DeskCase):
    def play(self, priority, *steps):
        self.number = self.ticket(priority=priority)
        for day, hour, step in steps:
            self.time = march(day, hour)
            if step == "reply":
                comments.add(self.desk, self.cy, self.number, "here")
            elif step:
                tickets.set_status(self.desk, self.number, step)

    def expect(self, due, hours_left):
        self.assertEqual(
            (sla.due(self.desk, self.number), sla.remaining(self.desk, self.number)),
            (due, hours_left * 3600),
        )

    def test_stopped(self):
        self.play("urgent", (3, 13, "waiting"), (12, 10, None))
        self.expect(None, -1)
        self.assertEqual(sla.overdue(self.desk), [])
        self.assertIsNone(self.call("GET", "/tickets/1", self.login())[1]["due"])

    def test_many_changes(self):
        self.play(
            "normal",
            (3, 11, "reply"),
            (3, 12, "waiting"),
            (3, 14, "waiting"),
            (4, 10, "closed"),
            (5, 16, "reply"),
            (5, 20, "waiting"),
            (8, 12, "reply"),
            (10, 10, "open"),
        )
        self.expect(march(10, 14), 4)

    def test_pause_out_of_hours(self):
        self.play("normal", (3, 18, "waiting"), (4, 8, "reply"))
        self.expect(march(4, 10), 1)

    def test_missed_deadline_stays(self):
        self.play("urgent", (3, 14, "waiting"), (5, 9, "reply"), (5, 10, None))
        self.expect(march(3, 12), -3)
        self.assertEqual(sla.overdue(self.desk), [self.number])

    def test_paused_on_the_deadline(self):
        self.play("urgent", (3, 12, "waiting"), (5, 9, "reply"))
        self.expect(march(3, 12), 0)

    def test_late_holidays(self):
        self.play("low", (5, 9, "waiting"), (6, 9, "reply"))
        self.expect(march(7, 10), 9)
        self.desk.holidays.update({date(2025, 3, 4), date(2025, 3, 5)})
        self.expect(march(10, 10), 17)

    def test_changes_in_one_second(self):
        self.play("urgent", (3, 11, "waiting"), (3, 11, "open"), (3, 11, "closed"), (3, 16, "open"))
        self.expect(march(3, 17), 1)
