import unittest

from beltline import variables
from beltline.errors import ConfigError


class VariablesTest(unittest.TestCase):
    def test_layer(self):
        self.assertEqual(variables.layer({"A": "1", "B": "1"}, {"A": "2"}), {"A": "2", "B": "1"})

    def test_expand(self):
        self.assertEqual(variables.expand("${A} ${A}", {"A": "${B}"}), "${B} ${B}")
        self.assertEqual(variables.expand("$${A}", {}), "${A}")
        self.assertEqual(variables.expand("${A:-x}", {"A": ""}), "x")
        self.assertEqual(variables.expand("${A:-x}", {"A": "y"}), "y")
        self.assertEqual(variables.expand("${A:-}", {}), "")
        self.assertRaises(ConfigError, variables.expand, "${A}", {})

    def test_layer_changes_nothing(self):
        first = {"A": "1"}
        variables.layer(first, {"A": "2"})
        self.assertEqual(first, {"A": "1"})
