"""MCP servers, plug-ins, skills and settings as arms. The agent loads them, and the gateway checks that."""

import json
import re
from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, ClassVar, Self

import yaml
from pydantic import Field, JsonValue, PrivateAttr, StrictInt, StringConstraints, model_validator

from tarebench.core.errors import InputError
from tarebench.core.kit import Program, locate
from tarebench.core.models import Json
from tarebench.interventions.base import Intervention
from tarebench.interventions.programs import SandboxFiles

_NAME = r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}"
_FRONT_MATTER = re.compile(r"---\s*\n(.*?)\n---", re.DOTALL)
# Through these tarebench gives an agent its task and its way to the meter.
_RESERVED = re.compile(
    r"KIT|MODEL|EFFORT|HOME|(PROMPT|COST|SETTINGS)_FILE|TAREBENCH_\w+|CLAUDE_CONFIG_DIR|CODEX_HOME"
    r"|(ANTHROPIC|OPENAI)_(BASE_URL|API_KEY|AUTH_TOKEN)|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY)"
)


class Loadable(Intervention):
    """Something that an agent loads as it starts, and would go on without if that failed."""

    _loaded: bool = PrivateAttr(default=False)
    _ask_agent: Callable[[], str] = PrivateAttr(default_factory=lambda: str)

    @property
    def loaded(self) -> bool:
        return self._loaded

    def watch(self, ask_agent: Callable[[], str]) -> None:
        """`ask_agent` gives what has gone wrong with it in the sandbox, or nothing."""
        self._ask_agent = ask_agent

    def confirm(self, offer: str) -> str | None:
        """Why it is not loaded, or None. `offer` is the text and the tools' names of the first request."""
        problem = self._problem(offer)
        self._loaded = problem is None
        return problem

    @abstractmethod
    def _problem(self, offer: str) -> str | None: ...


class Extension(SandboxFiles, Loadable):
    """Offered to the model, which pays for the offer. It has acted when the model used it."""

    name: str = Field(default="", pattern=rf"^({_NAME})?$")

    @property
    def known_as(self) -> str:
        return self.name

    @property
    def label(self) -> str:
        return f"{self.kind}:{self.known_as}"

    @abstractmethod
    def used_by(self, call: Json) -> bool:
        """Whether a tool call of the model's goes to it."""


class McpServer(Program, Extension):
    """An MCP server on standard input and output, which the agent starts."""

    needs: ClassVar[str] = "mcp"
    name: str = Field(pattern=r"^[A-Za-z0-9]+([_-][A-Za-z0-9]+)*$", max_length=32)

    @property
    def known_as(self) -> str:
        """Codex would make this change itself. With it, every agent calls a tool mcp__SERVER__TOOL."""
        return self.name.replace("-", "_")

    def line(self) -> str:
        return self.script({"KIT": self.place})

    def used_by(self, call: Json) -> bool:
        """With its newer models, Codex offers tools only to a script."""
        prefix, name = f"mcp__{self.known_as}__", str(call.get("name"))
        return name.startswith(prefix) or (name == "exec" and f"tools.{prefix}" in _argument(call, "input"))

    def _problem(self, offer: str) -> str | None:
        if re.search(rf"^(- )?mcp__{self.known_as}(__|:|$)", offer, re.MULTILINE):
            return None
        said = self._ask_agent() or "nothing"
        return f"the MCP server {self.name} did not start, or has no tools. Its standard error: {said}"


class _Folder(Extension):
    """Files in a layout that the agent knows."""

    holds: ClassVar[str]

    @model_validator(mode="after")
    def _has_source(self) -> Self:
        if not self.sources:
            raise ValueError(f"a {self.kind} needs files, build or image")
        if not (self.files or self.name):
            raise ValueError(f"a {self.kind} from build or image needs its name")
        return self

    def _main_file(self) -> tuple[Path, str]:
        path = locate(self.files or "") / self.holds
        try:
            return path, path.read_text(encoding="utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise InputError(
                f"files: a {self.kind} is a folder that holds {self.holds}, as UTF-8 text: {error}"
            ) from None


class Skill(_Folder):
    needs: ClassVar[str] = "skill"
    holds: ClassVar[str] = "SKILL.md"

    @property
    def known_as(self) -> str:
        return self.name or locate(self.files or "").name

    def check(self) -> None:
        super().check()
        if str(self._front_matter().get("disable-model-invocation")).lower() == "true":
            raise InputError(
                f"The skill {self.known_as} sets disable-model-invocation, and nobody is there to call it. "
                "Take that line out, or test its text as `instructions`."
            )
        if not re.fullmatch(_NAME, self.known_as):
            raise InputError(f"Give the skill in {self.files} a name of letters, digits, - and _.")

    def _front_matter(self) -> Json:
        """Agents forgive front matter that is not YAML, and so does this."""
        if self.files and (found := _FRONT_MATTER.match(self._main_file()[1])):
            with suppress(yaml.YAMLError, TypeError, ValueError):
                return dict(yaml.safe_load(found[1]))
        return {}

    _names: tuple[object, ...] = PrivateAttr(default=())

    def used_by(self, call: Json) -> bool:
        return _skill_called(call) in self._names

    def _problem(self, offer: str) -> str | None:
        self._names = self.known_as, self._front_matter().get("name") or self.known_as
        listed = re.search(rf"^- {self.known_as}($|: | \()", offer, re.MULTILINE)
        return None if listed else f"the skill {self.known_as} is not among those offered to the model"


class Plugin(_Folder):
    """A Claude Code plug-in. The model uses it through its skills, commands, subagents and MCP servers."""

    needs: ClassVar[str] = "plugin"
    holds: ClassVar[str] = ".claude-plugin/plugin.json"
    _stated: str = PrivateAttr(default="")

    @property
    def known_as(self) -> str:
        if self.files and not self._stated:
            path, text = self._main_file()
            try:
                self._stated = json.loads(text)["name"]
            except (ValueError, LookupError, TypeError) as error:
                raise InputError(f"{path} must be JSON that gives the plug-in's name: {error!r}") from None
        return self._stated or self.name

    @property
    def tool_prefix(self) -> str:
        return f"mcp__plugin_{self.known_as}_"

    def check(self) -> None:
        super().check()
        if not (isinstance(self.known_as, str) and re.fullmatch(_NAME, self.known_as)):
            raise InputError(f"The plug-in in {self.files} needs a name of letters, digits, - and _.")
        if self.name not in ("", self.known_as):
            raise InputError(f"The plug-in in {self.files} is called {self.known_as}. Leave out name.")

    def used_by(self, call: Json) -> bool:
        named = _skill_called(call) or _argument(call, "subagent_type")
        return named.startswith(f"{self.known_as}:") or str(call.get("name")).startswith(self.tool_prefix)

    def _problem(self, offer: str) -> str | None:
        """One that holds only hooks adds nothing to a request, so only the agent can tell."""
        said = self._ask_agent()
        return f"the plug-in {self.known_as} did not load: {said}" if said else None


class AgentSettings(Loadable):
    """The agent's environment and its own settings. They have acted once the agent has them."""

    env: dict[Annotated[str, StringConstraints(pattern=r"^[A-Za-z_]\w*$")], str | StrictInt] = Field(
        default_factory=dict
    )
    settings: dict[str, JsonValue] = Field(default_factory=dict)
    """As in the agent's own file of settings."""

    @model_validator(mode="after")
    def _sets_what_it_may(self) -> Self:
        if not (self.env or self.settings):
            raise ValueError("give env, settings or both")
        inner = self.settings.get("env")
        for name in (*self.env, *(inner if isinstance(inner, dict) else ())):
            if _RESERVED.fullmatch(name):
                raise ValueError(f"tarebench sets {name} itself. An arm has its own model and effort")
        return self

    def _problem(self, offer: str) -> str | None:
        if self.settings and (said := self._ask_agent()):
            return said
        self.acted("settings")
        return None


def _argument(call: Json, name: str) -> str:
    given = call.get("input")
    return str(given.get(name, "")) if isinstance(given, dict) else ""


def _skill_called(call: Json) -> str:
    return _argument(call, "skill").strip().removeprefix("/") if call.get("name") == "Skill" else ""
