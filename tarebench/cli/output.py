"""Results go to standard output, and everything else to standard error."""

import json
import sys

from rich.console import Console, RenderableType

from tarebench.core.text import readable


def show(data: object, view: RenderableType, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(data, indent=1, allow_nan=False))
    else:
        Console(highlight=False, markup=False, emoji=False).print(view)


def complain(message: str) -> None:
    """A message may quote a file, a model or a provider, so control characters are shown and not obeyed."""
    print(readable(message), file=sys.stderr)
