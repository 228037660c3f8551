"""Match paths to named routes, and build paths from them."""

from urllib.parse import quote, unquote

from .segments import parse, split


class Route:
    def __init__(self, pattern):
        self.segments = [parse(part) for part in split(pattern)]
        names = [name for kind, name in self.segments if kind != "literal"]
        if len(names) != len(set(names)):
            raise ValueError(f"repeated parameter in {pattern}")

    def match(self, parts):
        if len(parts) != len(self.segments):
            return None
        params = {}
        for (kind, name), part in zip(self.segments, parts):
            text = unquote(part)
            if kind == "literal":
                if text != name:
                    return None
            elif kind == "int":
                if not text.isdecimal():
                    return None
                params[name] = int(text)
            else:
                params[name] = text
        return params

    def build(self, params):
        parts = []
        for kind, name in self.segments:
            value = name if kind == "literal" else params[name]
            parts.append(quote(str(value), safe=""))
        return "/" + "/".join(parts)


class Router:
    def __init__(self):
        self._routes = {}

    def add(self, name, pattern):
        if name in self._routes:
            raise ValueError(f"route {name} exists")
        self._routes[name] = Route(pattern)
        return self

    def match(self, url):
        parts = split(url.partition("?")[0])
        for name, route in self._routes.items():
            params = route.match(parts)
            if params is not None:
                return name, params
        return None

    def url_for(self, route, /, **params):
        """Build the path of a named route."""
        return self._routes[route].build(params)
