import unittest

from signpost import Router


def one(pattern):
    return Router().add("r", pattern)


class RouterTest(unittest.TestCase):
    def test_root(self):
        self.assertEqual(one("/").match("/"), ("r", {}))

    def test_no_match(self):
        self.assertIs(one("/a").match("/b"), None)

    def test_text(self):
        self.assertEqual(one("/<x>").match("/a%20b"), ("r", {"x": "a b"}))

    def test_number(self):
        self.assertEqual(one("/<int:x>").match("/12"), ("r", {"x": 12}))

    def test_not_a_number(self):
        self.assertIs(one("/<int:x>").match("/a"), None)

    def test_query_ignored(self):
        self.assertEqual(one("/a").match("/a?b=1"), ("r", {}))

    def test_first_wins(self):
        self.assertEqual(one("/<x>").add("s", "/a").match("/a"), ("r", {"x": "a"}))

    def test_unknown_kind(self):
        with self.assertRaises(ValueError):
            one("/<uuid:x>")

    def test_url_for(self):
        self.assertEqual(one("/a/<x>").url_for("r", x="b/c"), "/a/b%2Fc")

    def test_catch_all(self):
        self.assertEqual(one("/files/<path:x>").match("/files/a/b.txt"), ("r", {"x": "a/b.txt"}))

    def test_needs_a_segment(self):
        self.assertIs(one("/f/<path:x>").match("/f/"), None)

    def test_only_last(self):
        with self.assertRaises(ValueError):
            one("/<path:x>/edit")

    def test_plain_route_wins(self):
        self.assertEqual(one("/<path:x>").add("s", "/a/<y>").match("/a/b"), ("s", {"y": "b"}))

    def test_first_catch_all_wins(self):
        self.assertEqual(
            one("/<path:x>").add("s", "/a/<path:y>").match("/a/b"), ("r", {"x": "a/b"})
        )

    def test_decoded_once(self):
        self.assertEqual(one("/<path:x>").match("/a%20b/%2520"), ("r", {"x": "a b/%20"}))

    def test_keeps_slashes(self):
        self.assertEqual(one("/f/<path:x>").url_for("r", x="a b/c"), "/f/a%20b/c")
