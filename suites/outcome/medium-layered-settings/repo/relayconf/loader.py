import json

from .layers import DEFAULTS, from_cli, from_env


class Settings:
    def __init__(self, values):
        self.values = values


def _merge(target, layer):
    for key, value in layer.items():
        if isinstance(value, dict):
            _merge(target[key], value)
        elif value:
            target[key] = value


def load(argv=(), env=None, text=None):
    values = dict(DEFAULTS)
    for layer in (json.loads(text or "{}"), from_env(env or {}), from_cli(list(argv))):
        _merge(values, layer)
    return Settings(values)
