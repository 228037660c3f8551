import argparse

DEFAULTS = {
    "retries": 3,
    "idle_timeout": 2.5,
    "peers": ["hub"],
    "tls": {"verify": True, "ca_file": "ca.pem"},
}


class SettingsError(Exception):
    pass


BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def _parse(text, default):
    if isinstance(default, bool):
        return BOOLEANS[text.lower()]
    if isinstance(default, list):
        return [item.strip() for item in text.split(",") if item.strip()]
    return type(default)(text)


def from_env(env, defaults=DEFAULTS, prefix=""):
    layer = {}
    for key, default in defaults.items():
        name = prefix + key
        variable = "RELAY_" + name.upper().replace(".", "_")
        if isinstance(default, dict):
            layer[key] = from_env(env, default, name + ".")
        elif variable in env:
            try:
                layer[key] = _parse(env[variable], default)
            except (KeyError, ValueError):
                raise SettingsError(f"bad value for {name}") from None
    return layer


def from_cli(argv):
    parser = argparse.ArgumentParser()
    parser.add_argument("--retries", type=int)
    parser.add_argument("--ca-file")
    parser.add_argument("--verify", action=argparse.BooleanOptionalAction)
    parser.add_argument("--peer", action="append")
    args = parser.parse_args(argv)
    return {"retries": args.retries, "peers": args.peer, "tls": {"verify": args.verify, "ca_file": args.ca_file}}
