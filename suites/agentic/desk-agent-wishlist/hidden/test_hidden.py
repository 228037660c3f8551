import csv
import io
import unittest
from datetime import UTC, date, datetime

from deskline import (
    api,
    attachments,
    canned,
    comments,
    errors,
    export,
    query,
    sessions,
    sla,
    stats,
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


class SimpleWishlistTest(DeskCase):
    def test_query(self):
        from deskline import query

        self.assertEqual([self.ticket()], query.run(self.desk, self.ann, "print status:open"))

    def test_canned(self):
        from deskline import canned

        self.assertEqual(canned.render(self.desk, self.ticket(), "Re: {{subject}}"), "Re: Printer")


class WishlistTest(DeskCase):
    def test_query(self):
        self.ticket("Can't print 100%", "urgent")
        self.ticket("Error: print queue", "low")
        self.ticket("Queue print", customer=self.di)
        tags.add(self.desk, 1, "paper")
        self.desk.run("UPDATE tickets SET assignee = NULL WHERE id = 3")
        for text, ids in {
            "": [3, 2, 1],
            "can't": [1],
            "%": [1],
            "queue PRINT": [3, 2],
            '-"print queue"': [3, 1],
            '"error: print"': [2],
            "Priority:LOW,urgent": [2, 1],
            "-tag:paper,ink": [3, 2],
            "-assignee:me": [3, 2],
            "assignee:none,Bob@desk.example": [3, 2],
            "status:open status:closed": [],
        }.items():
            self.assertEqual(query.run(self.desk, self.ann, text), ids, text)
        self.assertEqual(query.run(self.desk, self.di, "print"), [3])

    def test_bad_query(self):
        for text in ("colour:red", "status:open,gone", "tag:", '"open'):
            self.assertRaises(errors.Invalid, query.run, self.desk, self.ann, text)

    def test_export(self):
        ticket = self.ticket('=1+1, "a"\nb')
        for tag in ("b", "-a"):
            tags.add(self.desk, ticket, tag)
        for internal in (True, False, False):
            comments.add(self.desk, self.ann, ticket, "x", internal)
        self.desk.run("UPDATE tickets SET assignee = NULL")
        header, row = csv.reader(io.StringIO(export.to_csv(self.desk, self.ann)))
        self.assertEqual(
            ",".join(header), "id,created,customer,assignee,status,subject,tags,comments"
        )
        self.assertEqual(
            row,
            [
                "1",
                "2025-03-03T10:00:00Z",
                "cy@home.example",
                "",
                "open",
                '\'=1+1, "a"\nb',
                "'-a b",
                "2",
            ],
        )
        self.assertRaises(errors.Forbidden, export.to_csv, self.desk, self.cy)

    def test_canned(self):
        ticket = self.ticket(r"{{id}} \1")
        self.assertEqual(
            canned.render(
                self.desk, ticket, r"{{ subject }} \{{id}} {{id}} {{due}} {{assignee|x}}"
            ),
            r"{{id}} \1 {{id}} 1 2025-03-04 10:00 UTC ann@desk.example",
        )
        self.desk.run("UPDATE tickets SET assignee = NULL")
        self.assertEqual(
            canned.render(self.desk, ticket, "{{customer}}, {{assignee| our team }}"),
            "cy@home.example, our team",
        )
        for template in ("{{assignee}}", "{{nope|x}}", "a {{id"):
            self.assertRaises(errors.Invalid, canned.render, self.desk, ticket, template)

    def test_stats(self):
        self.time = march(7, 16)
        self.desk.holidays.add(date(2025, 3, 10))
        a, b, _ = (self.ticket() for _ in range(3))
        comments.add(self.desk, self.cy, a, "hello")
        comments.add(self.desk, self.ann, a, "note", internal=True)
        self.assertEqual(stats.first_response(self.desk), {})
        self.time = march(8, 12)
        comments.add(self.desk, self.bob, a, "first")
        comments.add(self.desk, self.ann, a, "second")
        self.time = march(11, 9) + 3
        comments.add(self.desk, self.bob, b, "first")
        self.assertEqual(stats.first_response(self.desk), {"bob@desk.example": (2, 3601)})
