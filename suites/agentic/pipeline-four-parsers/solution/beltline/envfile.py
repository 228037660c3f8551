"""Files of variables."""

import re

from .errors import ConfigError

ASSIGNMENT = re.compile(r"\s*(?:export\s+)?([A-Za-z_]\w*)\s*=(.*)")
QUOTED = re.compile(r"""(?:'([^']*)'|"((?:\\.|[^"\\])*)")\s*(?:#.*)?""")


def parse(text):
    values = {}
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        match = ASSIGNMENT.fullmatch(line)
        if not match:
            raise ConfigError(f"line {number}: expected NAME=value")
        name, value = match.groups()
        if not value.lstrip().startswith(("'", '"')):
            values[name] = value.split(" #")[0].strip()
        elif not (quoted := QUOTED.fullmatch(value.strip())):
            raise ConfigError(f"line {number}: bad quoting")
        elif quoted[1] is not None:
            values[name] = quoted[1]
        else:
            values[name] = re.sub(r'\\([n"\\])', lambda m: "\n" if m[1] == "n" else m[1], quoted[2])
    return values
