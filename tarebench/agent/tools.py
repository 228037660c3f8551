"""The shell and the editor, which act only through the sandbox."""

import shlex

from tarebench.core.models import Json
from tarebench.sandbox import Sandbox

MAX_FILE_BYTES = 4 << 20


class ToolError(Exception):
    """Goes back to the model as a failed tool result."""


def argument(arguments: Json, name: str, default: str | None = None) -> str:
    if not isinstance(value := arguments.get(name, default), str):
        raise ToolError(f"{name} must be a string.")
    return value


def bash(sandbox: Sandbox, arguments: Json, timeout: float, cap: int) -> str:
    result = sandbox.run(argument(arguments, "command"), timeout=timeout, cap=cap)
    if result.status is None:
        raise ToolError(f"{result.text}\n[stopped after {timeout:.0f} s]")
    return f"{result.text}\n[exit status {result.status}]" if result.status else result.text


def edit(sandbox: Sandbox, arguments: Json, timeout: float, cap: int) -> str:
    name = argument(arguments, "path")
    path = shlex.quote(name if name.startswith("/") else f"./{name}")

    def run(command: str, cap: int = cap, stdin: bytes = b"") -> bytes:
        result = sandbox.run(command, timeout=timeout, cap=cap, stdin=stdin)
        if result.status != 0:
            raise ToolError(result.text[:1000] or f"{name} could not be opened.")
        if result.cut and cap == MAX_FILE_BYTES:
            raise ToolError(f"{name} is too large to edit.")
        return result.output

    match arguments.get("command"), arguments.get("view_range") or [1, -1]:
        case "view", [int(first), int(last)]:
            lines = f"{max(first, 1)},{last if last > 0 else '$'}p"
            return run(f"set -o pipefail; cat -n {path} | sed -n '{lines}'").decode(errors="replace")
        case "create", _:
            data = argument(arguments, "file_text").encode(errors="replace")
        case "str_replace", _:
            old = argument(arguments, "old_str").encode(errors="replace")
            data = run(f"cat {path}", MAX_FILE_BYTES)
            if not old or data.count(old) != 1:
                raise ToolError(f"old_str occurs {data.count(old)} times in {name}. It must occur once.")
            data = data.replace(old, argument(arguments, "new_str", "").encode(errors="replace"))
        case _:
            raise ToolError("command must be view, create or str_replace, and view_range two line numbers.")
    run(f'mkdir -p "$(dirname {path})" && cat > {path}', stdin=data)
    return f"Wrote {name}."
