"""Results go to standard output, and everything else to standard error."""

import json
import sys

from rich.console import Console, RenderableType


def show(data: object, view: RenderableType, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(data, indent=1, allow_nan=False))
    else:
        Console(highlight=False, markup=False, emoji=False).print(view)


def complain(message: str) -> None:
    """A message may quote a file, a model or a provider, so control characters are shown and not obeyed."""
    print("".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in message), file=sys.stderr)
