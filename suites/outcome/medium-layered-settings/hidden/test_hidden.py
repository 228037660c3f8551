import unittest

from relayconf.layers import SettingsError
from relayconf.loader import load

PLAIN = {"retries": 3, "idle_timeout": 2.5, "peers": ["hub"], "tls": {"verify": True, "ca_file": "ca.pem"}}


class Hidden(unittest.TestCase):
    def test_falsy_values(self):
        got = load(["--retries", "0", "--no-verify"], {"RELAY_PEERS": "", "RELAY_TLS_CA_FILE": ""}, '{"idle_timeout": 0}')
        self.assertEqual(got.values, {"retries": 0, "idle_timeout": 0, "peers": [], "tls": {"verify": False, "ca_file": ""}})

    def test_environment(self):
        env = {"RELAY_IDLE_TIMEOUT": "0.5", "RELAY_TLS_VERIFY": "No", "RELAY_PEERS": " a,, b ", "RELAY_TLS": "x", "RELAY_HOME": "y"}
        got = load(env=env).values
        self.assertEqual((got["idle_timeout"], got["tls"]["verify"], got["peers"]), (0.5, False, ["a", "b"]))

    def test_lists(self):
        got = load(["--peer", "+", "--peer", "c", "--peer", "a"], {"RELAY_PEERS": "+,b,hub"}, '{"peers": ["+", "a"]}')
        self.assertEqual(got.values["peers"], ["hub", "a", "b", "c"])
        got = load(["--peer", "+", "--peer", "c"], {"RELAY_PEERS": "b"}, '{"peers": ["+", "a"]}')
        self.assertEqual(got.values["peers"], ["b", "c"])

    def test_origin(self):
        got = load(["--retries", "3"], {"RELAY_TLS_VERIFY": "1"}, '{"retries": 4, "peers": null, "tls": {"ca_file": "ca.pem"}}')
        load(["--verify"])
        self.assertEqual(got.values, PLAIN)
        names = ["retries", "tls.verify", "tls.ca_file", "peers", "idle_timeout"]
        self.assertEqual([got.origin(n) for n in names], ["cli", "env", "file", "default", "default"])

    def test_loads_are_independent(self):
        load(["--no-verify"]).values["peers"].append("x")
        self.assertEqual(load().values, PLAIN)

    def test_bad_file(self):
        for text, name in [
            ('{"retries": true}', "retries"),
            ('{"retries": 1.5}', "retries"),
            ('{"idle_timeout": true}', "idle_timeout"),
            ('{"peers": [1]}', "peers"),
            ('{"tls": false}', "tls"),
            ('{"tls": {"verify": 0}}', "tls.verify"),
            ('{"tls": {"verfy": true}}', "tls.verfy"),
        ]:
            with self.subTest(text), self.assertRaisesRegex(SettingsError, name):
                load(["--retries", "1", "--verify"], text=text)

    def test_bad_environment(self):
        for env, name in (({"RELAY_TLS_VERIFY": "maybe"}, "tls.verify"), ({"RELAY_RETRIES": ""}, "retries")):
            with self.assertRaisesRegex(SettingsError, name):
                load(["--retries", "1", "--verify"], env)
