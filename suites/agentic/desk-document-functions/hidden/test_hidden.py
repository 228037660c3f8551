import ast
import re
import unittest
from datetime import UTC, date, datetime
from pathlib import Path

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


def without_docstrings(tree):
    for node in ast.walk(tree):
        if isinstance(node, (ast.Module, ast.FunctionDef)) and ast.get_docstring(node):
            del node.body[0]
    return ast.dump(tree)


class DocstringTest(unittest.TestCase):
    def check(self, module):
        tree = ast.parse(Path("deskline", f"{module}.py").read_text())
        summaries = []
        for function in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
            doc, name = ast.get_docstring(function) or "", function.name
            summaries.append(doc.split("\n")[0])
            self.assertRegex(summaries[-1], r"^\S+ \S+ .+\.$", name)
            sections = dict(
                re.findall(r"(?m)^(Args|Returns|Raises):\n((?: +.*\n|\n)*)", doc + "\n")
            )

            def entries(title):
                text = sections.get(title, "")
                indent = re.match(r" *", text)[0]
                return re.findall(rf"(?m)^{indent}(\w+):\s+\S", text)

            nodes = list(ast.walk(function))
            raised = {node.exc.func.id for node in nodes if isinstance(node, ast.Raise)}
            returns = any(isinstance(node, ast.Return) and node.value for node in nodes)
            self.assertEqual(entries("Args"), [arg.arg for arg in function.args.args], name)
            self.assertEqual(sorted(entries("Raises")), sorted(raised), name)
            self.assertEqual("Raises" in sections, bool(raised), name)
            self.assertEqual(bool(sections.get("Returns", "").strip()), returns, name)
        self.assertEqual(len(set(summaries)), len(summaries))
        original = ast.parse(Path(__file__).with_name(f"original_{module}.txt").read_text())
        self.assertEqual(without_docstrings(tree), without_docstrings(original), "the code changed")

    def test_users(self):
        self.check("users")

    def test_sessions(self):
        self.check("sessions")

    def test_tickets(self):
        self.check("tickets")

    def test_attachments(self):
        self.check("attachments")

    def test_search(self):
        self.check("search")
