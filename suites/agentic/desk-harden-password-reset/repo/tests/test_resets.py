from support import PASSWORD, DeskCase

from deskline import (
    errors,
    resets,
    sessions,
)


class SimpleResetTest(DeskCase):
    def test_works_once(self):
        resets.request(self.desk, "cy@home.example")
        token = self.desk.outbox[-1][2].removeprefix("Your code: ")
        resets.complete(self.desk, token, "another dummy one")
        self.assertTrue(sessions.login(self.desk, "cy@home.example", "another dummy one"))
        self.assertRaises(errors.Unauthorized, resets.complete, self.desk, token, PASSWORD)
