from support import DeskCase

from deskline import (
    attachments,
    comments,
    tickets,
)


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
