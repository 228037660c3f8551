from support import DeskCase

from deskline import (
    tickets,
)


class SimpleLeaveTest(DeskCase):
    def test_no_new_tickets(self):
        from deskline import staffing

        staffing.deactivate(self.desk, self.ann)
        self.assertEqual(tickets.get(self.desk, self.ticket())["assignee"], self.bob)
