import unittest


class SimpleLanguagesTest(unittest.TestCase):
    def test_ranges(self):
        from beltline import ranges

        self.assertTrue(ranges.allows("^1.2.0", "1.10.0"))

    def test_envfile(self):
        from beltline import envfile

        self.assertEqual(envfile.parse("A=1\n"), {"A": "1"})
