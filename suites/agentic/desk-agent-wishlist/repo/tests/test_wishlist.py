from support import DeskCase


class SimpleWishlistTest(DeskCase):
    def test_query(self):
        from deskline import query

        self.assertEqual([self.ticket()], query.run(self.desk, self.ann, "print status:open"))

    def test_canned(self):
        from deskline import canned

        self.assertEqual(canned.render(self.desk, self.ticket(), "Re: {{subject}}"), "Re: Printer")
