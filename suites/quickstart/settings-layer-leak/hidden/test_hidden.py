import unittest

from layered import load


class SettingsTest(unittest.TestCase):
    def test_default(self):
        self.assertEqual(load({"a": 1})["a"], 1)

    def test_later_wins(self):
        self.assertEqual(load({"a": 1}, {"a": 2}, {"a": 3})["a"], 3)

    def test_nested_merge(self):
        self.assertEqual(load({"db": {"a": 1}}, {"db": {"b": 2}})["db"], {"a": 1, "b": 2})

    def test_list_replaces(self):
        self.assertEqual(load({"a": [1]}, {"a": [2]})["a"], [2])

    def test_missing(self):
        with self.assertRaises(KeyError):
            load({})["a.b"]

    def test_get_default(self):
        self.assertEqual(load({}).get("a", 4), 4)

    def test_paths(self):
        self.assertEqual(load({"z": 1, "db": {"a": 1}}).paths(), ["db.a", "z"])

    def test_env_number(self):
        self.assertEqual(load({"db": {"port": 1}}, env={"APP_DB__PORT": "2"})["db.port"], 2)

    def test_env_list(self):
        self.assertEqual(load({"a": []}, env={"APP_A": "x, y"})["a"], ["x", "y"])

    def test_env_unknown(self):
        self.assertEqual(load({}, env={"APP_A": "1"}).paths(), [])

    def test_env_false(self):
        self.assertIs(load({"debug": True}, env={"APP_DEBUG": "false"})["debug"], False)

    def test_defaults_unchanged(self):
        d = {"db": {"a": 1}}
        load(d, {"db": {"a": 2}})
        self.assertEqual(d, {"db": {"a": 1}})

    def test_layer_unchanged(self):
        d = {"db": {"a": 1}}
        load({}, d, {"db": {"b": 2}}, env={"APP_DB__A": "5"})
        self.assertEqual(d, {"db": {"a": 1}})

    def test_lists_not_shared(self):
        a, b = {"a": [1]}, {"b": [[1]]}
        s = load(a, b)
        s["a"].append(2)
        s["b"][0].append(2)
        self.assertEqual((a, b), ({"a": [1]}, {"b": [[1]]}))

    def test_boolean_words(self):
        self.assertEqual(
            [load({"a": False}, env={"APP_A": w})["a"] for w in "TRUE Yes 1 False NO 0".split()],
            [True] * 3 + [False] * 3,
        )

    def test_bad_boolean(self):
        with self.assertRaises(ValueError):
            load({"a": False}, env={"APP_A": "maybe"})
