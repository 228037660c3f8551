"""Third-party tools as arms. These hold settings and counts; the agent and the runner start them."""

from difflib import get_close_matches
from typing import ClassVar, Self

from pydantic import Field, PrivateAttr, field_validator, model_validator

from tarebench.core.errors import InputError
from tarebench.core.kit import Kit, Program, locate
from tarebench.core.models import Json, digest
from tarebench.interventions.base import WIRE, Intervention, RequestIntervention

_MAX_INSTRUCTIONS_BYTES = 1 << 20
_EVENTS = (
    *("PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "PreCompact"),
    *("SessionStart", "SessionEnd", "Stop", "SubagentStart", "SubagentStop"),
)


class Proxy(Program, Intervention):
    """Listens on $PORT and forwards to $UPSTREAM, in a container of its own for each trial."""

    health: str | None = Field(default=None, pattern=r"^/[!-~]*$")
    """A path that answers 200 when it is ready. Without one, an open port is enough."""
    start_s: float = Field(default=120, gt=0)
    saved_header: str | None = None
    """The header of its replies in which it claims tokens saved."""

    @model_validator(mode="after")
    def _one_image(self) -> Self:
        if self.image and self.build:
            raise ValueError("name image or build, not both")
        return self


class SandboxFiles(Kit, Intervention):
    """Its files are mounted in the agent's sandbox."""

    needs: ClassVar[str]
    """What the agent must list in `takes`."""
    _place: str = PrivateAttr(default="")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if len(self.sources) > 1:
            raise ValueError("name only one of image, build and files")
        return self

    def placed(self, folder: str) -> None:
        self._place = folder

    @property
    def place(self) -> str:
        return self._place


class SandboxTool(Program, SandboxFiles):
    """Runs in the agent's sandbox. Its files are at $KIT, which is on the agent's PATH."""

    def line(self) -> str:
        return self.script({"KIT": self._place})


class Wrapper(SandboxTool):
    """Given each shell command as its last argument, it prints the command to run in its place."""

    needs: ClassVar[str] = "wrapper"
    rewrites: tuple[int, ...] = (0,)
    declines: tuple[int, ...] = (1,)
    """Exit statuses. Any other is a crash."""


class Hook(SandboxTool):
    """A command in Claude Code's hook protocol. It has acted when it printed something, or blocked."""

    needs: ClassVar[str] = "hook"
    CANNOT_RUN: ClassVar[int] = 126
    """From this exit status on, it was not found or was killed. Lower ones belong to the protocol."""
    event: str = Field(default="PreToolUse", pattern=r"^[A-Z][A-Za-z]+$")
    matcher: str = ""

    @field_validator("event")
    @classmethod
    def _not_misspelt(cls, event: str) -> str:
        """Claude Code ignores an unknown event. Its versions add events, so only a near miss is refused."""
        known = {name.lower(): name for name in _EVENTS}
        if event not in _EVENTS and (close := get_close_matches(event.lower(), known, n=1, cutoff=0.8)):
            raise ValueError(f"a hook on {event!r} would never run. Did you mean {known[close[0]]!r}?")
        return event


class Instructions(RequestIntervention):
    """Standing instructions, which the agent is given. They have acted once they reach the gateway."""

    file: str
    _text: str | None = PrivateAttr(default=None)

    @property
    def text(self) -> str:
        if self._text is None:
            path = locate(self.file)
            try:
                if path.stat().st_size > _MAX_INSTRUCTIONS_BYTES:
                    raise InputError(f"The instructions in {path} are over 1 MiB.")
                self._text = path.read_text(encoding="utf-8-sig").strip()
            except (OSError, UnicodeError) as error:
                raise InputError(f"Cannot read the instructions in {path} as UTF-8 text: {error}") from None
        return self._text

    def check(self) -> None:
        if not self.text:
            raise InputError(f"The instructions in {locate(self.file)} are empty.")

    def versions(self) -> dict[str, str]:
        content = digest(self.text)[:16]
        return {f"instructions:{locate(self.file).name}@{content[:8]}": content}

    def rewrite(self, request: Json) -> Json:
        if not self.actions:
            # An agent may drop comments and front matter, so most of the text is enough.
            sent = WIRE.get().prompt_text(request)
            lines = [line.strip() for line in self.text.splitlines()]
            if 2 * sum(len(line) for line in lines if line in sent) >= sum(map(len, lines)):
                self.acted("instructions")
        return request
