from support import DeskCase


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
