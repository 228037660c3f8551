from support import DeskCase, march

from deskline import (
    sla,
    tickets,
)


class SimplePauseTest(DeskCase):
    def test_an_hour_of_waiting(self):
        ticket = self.ticket(priority="urgent")
        tickets.set_status(self.desk, ticket, "waiting")
        self.time += 3600
        tickets.set_status(self.desk, ticket, "open")
        self.assertEqual(sla.due(self.desk, ticket), march(3, 13))
