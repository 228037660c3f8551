import copy
import json

from .layers import DEFAULTS, SettingsError, from_cli, from_env


class Settings:
    def __init__(self, values, origins):
        self.values = values
        self._origins = origins

    def origin(self, name):
        return self._origins.get(name, "default")


def _merge(target, layer, prefix=""):
    """Merge the layer in, yielding each dotted name that it sets."""
    for key, value in layer.items():
        name = prefix + key
        if key not in target:
            raise SettingsError(f"unknown setting {name}")
        if value is None:
            continue
        kind = type(target[key])
        if kind is float and type(value) is int:
            value = float(value)
        if type(value) is not kind or (kind is list and not all(isinstance(v, str) for v in value)):
            raise SettingsError(f"bad value for {name}")
        if kind is dict:
            yield from _merge(target[key], value, name + ".")
            continue
        if kind is list and value[:1] == ["+"]:
            value = target[key] + [v for v in dict.fromkeys(value[1:]) if v not in target[key]]
        target[key] = value
        yield name


def load(argv=(), env=None, text=None):
    values, origins = copy.deepcopy(DEFAULTS), {}
    layers = {"file": json.loads(text or "{}"), "env": from_env(env or {}), "cli": from_cli(list(argv))}
    for origin, layer in layers.items():
        origins.update(dict.fromkeys(_merge(values, layer), origin))
    return Settings(values, origins)
