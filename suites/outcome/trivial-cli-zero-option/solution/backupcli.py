"""Options of the backup command."""

import argparse

DEFAULTS = {"retries": 3, "suffix": ".bak", "verify": False}


def parser():
    result = argparse.ArgumentParser(prog="backup")
    result.add_argument("--retries", type=int)
    result.add_argument("--suffix")
    result.add_argument("--verify", action="store_true", default=None)
    return result


def options(argv, config):
    """Return a value for each key of DEFAULTS. A None in config means not set."""
    given = vars(parser().parse_args(argv))
    return {
        key: next(v for v in (given[key], config.get(key), default) if v is not None)
        for key, default in DEFAULTS.items()
    }
