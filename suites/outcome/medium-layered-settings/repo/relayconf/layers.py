import argparse

DEFAULTS = {
    "retries": 3,
    "idle_timeout": 2.5,
    "peers": ["hub"],
    "tls": {"verify": True, "ca_file": "ca.pem"},
}


class SettingsError(Exception):
    pass


def from_env(env):
    layer = {}
    for name, value in env.items():
        if name.startswith("RELAY_"):
            *groups, key = name[6:].lower().split("_")
            target, default = layer, DEFAULTS
            for group in groups:
                target, default = target.setdefault(group, {}), default[group]
            target[key] = type(default[key])(value)
    return layer


def from_cli(argv):
    parser = argparse.ArgumentParser()
    parser.add_argument("--retries", type=int, default=DEFAULTS["retries"])
    parser.add_argument("--ca-file")
    parser.add_argument("--verify", action=argparse.BooleanOptionalAction)
    parser.add_argument("--peer", action="append")
    args = parser.parse_args(argv)
    return {"retries": args.retries, "peers": args.peer, "tls": {"verify": args.verify, "ca_file": args.ca_file}}
