"""Results go to standard output, and everything else to standard error."""

import errno
import json
import sys

from rich.console import Console, RenderableType

from tarebench.core.text import readable


def show(data: object, view: RenderableType, *, as_json: bool) -> None:
    if as_json:
        print(json.dumps(data, indent=1, allow_nan=False))
    else:
        Console(highlight=False, markup=False, emoji=False).print(view, crop=False)


def complain(message: str) -> None:
    """A message may quote a file, a model or a provider, so control characters are shown and not obeyed."""
    print(readable(message), file=sys.stderr)


def explain(error: OSError, elsewhere: str) -> str:
    """The system's error with its remedy. `elsewhere` says how this command is given another folder."""
    what = f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror)
    if error.errno == errno.EROFS:
        return f"{what}. Make it writable, or {elsewhere}."
    if error.errno in (errno.EACCES, errno.EPERM):
        return f"{what}. Give yourself access to it and its folder, or {elsewhere}."
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"{what}. Free some space, or {elsewhere}."
    return str(error)
