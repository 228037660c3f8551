"""Layered settings."""

from .convert import convert

PREFIX = "APP_"


class Settings:
    def __init__(self, values):
        self._values = values

    def __getitem__(self, path):
        node = self._values
        for part in path.split("."):
            if not isinstance(node, dict) or part not in node:
                raise KeyError(path)
            node = node[part]
        return node

    def get(self, path, default=None):
        try:
            return self[path]
        except KeyError:
            return default

    def paths(self):
        """List the dotted path of every value."""
        return sorted(_walk(self._values, ""))


def _walk(node, prefix):
    for key, value in node.items():
        if isinstance(value, dict):
            yield from _walk(value, f"{prefix}{key}.")
        else:
            yield prefix + key


def _merge(target, layer):
    for key, value in layer.items():
        if isinstance(value, dict) and isinstance(target.get(key), dict):
            _merge(target[key], value)
        else:
            target[key] = value


def _apply_env(settings, values, env):
    for path in settings.paths():
        name = PREFIX + path.upper().replace(".", "__")
        if name in env:
            parent, _, key = path.rpartition(".")
            node = settings[parent] if parent else values
            node[key] = convert(env[name], node[key])


def load(defaults, *layers, env=None):
    values = dict(defaults)
    for layer in layers:
        _merge(values, layer)
    settings = Settings(values)
    _apply_env(settings, values, env or {})
    return settings
