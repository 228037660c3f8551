from datetime import date

from support import DeskCase, march

from deskline import (
    sla,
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
