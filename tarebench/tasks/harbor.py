"""Harbor task folders: <task>/{instruction.md, task.toml, environment/, tests/, solution/}."""

import json
import posixpath
import re
import shlex
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from tarebench.core.errors import InputError, suggest
from tarebench.core.models import Json, digest, file_sha256, validate
from tarebench.core.task import Solution, Task
from tarebench.tasks.base import Suite
from tarebench.tasks.folder import files_in, write_command

_CANARY = re.compile(r"\A(?:[ \t]*(?:<!--.*canary.*-->|#.*canary.*)[ \t]*\n)+", re.IGNORECASE)
_FROM_HOST = re.compile(r"\$\{([^}:]+)(?::-(.*))?\}")
_FETCH = re.compile(
    r"\b(?:(?:apt|apt-get|apk|dnf|yum|pip3?|uv|npm|yarn|pnpm|conda|gem|cargo|go)(?: +-\S+)* +"
    r"(?:install|add|update|sync|ci|get)|uvx|git clone +https?:"
    r"|(?:curl|wget)(?= .*https?://(?!localhost|127\.|0\.0\.0\.0)))(?![\w-])"
)
_DEFINING = r"task\.toml$|instruction\.md$|environment/|tests/|solution/"
_SHOWN = 20
# Keys of task.toml that ask for something which a sandbox does not have.
_REFUSED = {
    "gpus": "a GPU",
    "tpu": "a TPU",
    "mcp_servers": "MCP servers",
    "skills_dir": "skills for the agent",
    "healthcheck": "a running service",
    "collect": "commands that collect artifacts",
    "allowed_hosts": "a network with an allow list",
}


class TomlTable(BaseModel):
    """The keys that we act on, in any table of task.toml."""

    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True, defer_build=True)

    docker_image: str | None = None
    workdir: str | None = None
    os: str = "linux"
    user: str | None = None
    env: dict[str, str] = Field(default_factory=dict)
    network_mode: str | None = None
    allow_internet: bool = True
    timeout_sec: float = Field(default=600, gt=0, allow_inf_nan=False)
    environment_mode: Literal["shared", "separate"] | None = None
    environment: "TomlTable | None" = None


class Artifact(BaseModel):
    source: str
    exclude: list[str] = Field(default_factory=list)


class HarborTaskFile(BaseModel):
    """The contents of task.toml."""

    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    schema_version: str = "1"
    metadata: Json = Field(default_factory=dict)
    agent: TomlTable = Field(default_factory=TomlTable)
    verifier: TomlTable = Field(default_factory=TomlTable)
    environment: TomlTable = Field(default_factory=TomlTable)
    solution: TomlTable = Field(default_factory=TomlTable)
    steps: list[Any] = Field(default_factory=list)
    artifacts: list[str | Artifact] = Field(default_factory=list)

    @property
    def separate(self) -> bool:
        """Whether the tests get a container of their own, which sees only the artifacts."""
        mode = self.verifier.environment_mode
        return mode == "separate" if mode else self.verifier.environment is not None

    @property
    def tested_in(self) -> TomlTable:
        return (self.separate and self.verifier.environment) or self.environment

    @property
    def tests_may_connect(self) -> bool:
        place = self.tested_in
        default = "public" if place.allow_internet else "no-network"
        return (self.verifier.network_mode or place.network_mode or default) == "public"

    def collected(self) -> list[Artifact]:
        return [Artifact(source=one) if isinstance(one, str) else one for one in self.artifacts]


class HarborSuite(Suite):
    """A suite of Harbor task folders."""

    offline: bool = False
    """Your statement that tests which seem to download something pass with no network."""

    def read(self) -> list[Task]:
        folders = self._folders()
        if unknown := set(self.only) - set(folders):
            name = min(unknown)
            raise InputError(f"suite.only names the unknown task {name!r}. {suggest(name, folders)}")
        tasks, refused = [], []
        for name in sorted(set(self.only) or folders):
            try:
                tasks.append(_task(folders[name], may_fetch=self.offline or bool(self.grader.get("network"))))
            except InputError as error:
                refused.append(f"  {name}: {error}")
        if not refused:
            return tasks
        # Leaving them out unasked would quietly change what the verdict is about.
        lines = [f"{len(refused)} of {len(refused) + len(tasks)} Harbor tasks cannot be run as written:"]
        lines += refused[:_SHOWN] + ([f"  and {len(refused) - _SHOWN} more"] if refused[_SHOWN:] else [])
        if tasks:
            rest = json.dumps([task.id for task in tasks], ensure_ascii=False, separators=(",", ":"))
            lines.append(f"To go on with the rest, add {shlex.quote(f'suite.only={rest}')}")
        raise InputError("\n".join(lines))

    def _folders(self) -> dict[str, Path]:
        if not self.path or not (root := self.path.expanduser().resolve()).is_dir():
            found = f" There is no folder {self.path}." if self.path else ""
            raise InputError(f"Set suite.path to a Harbor task's folder, or a folder of them.{found}")
        for pattern in ("", "*/"):
            files = [file for name in ("task.toml", "instruction.md") for file in root.glob(pattern + name)]
            if files:
                return {file.parent.name: file.parent for file in files if file.parent.name[:1] != "."}
        raise InputError(f"{root} holds no Harbor tasks: neither it nor a folder in it has a task.toml.")


def _task(folder: Path, *, may_fetch: bool) -> Task:
    try:
        spec = validate(HarborTaskFile, tomllib.loads(_text(folder / "task.toml")), "task.toml")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"task.toml is not valid TOML: {error}") from None
    if needs := list(dict.fromkeys(_needs(spec, folder))):
        raise InputError(f"it needs {'; '.join(needs)}")
    if not (prompt := _CANARY.sub("", _text(folder / "instruction.md")).strip()):
        raise InputError("instruction.md is empty")
    environment, tests, place = folder / "environment", folder / "tests", spec.tested_in
    image, has_dockerfile = spec.environment.docker_image, (environment / "Dockerfile").is_file()
    if not image and not has_dockerfile:
        raise InputError("it has neither environment/Dockerfile nor a docker_image")
    own_image = place.docker_image if place is not spec.environment else None
    bundled = spec.separate and bool(own_image or (tests / "Dockerfile").is_file())
    if not bundled or (tests / "test.sh").exists():
        _check_script(tests / "test.sh", may_fetch=may_fetch or not spec.tests_may_connect)
    # The container starts in its image's WORKDIR, which is not known until the image is there.
    verifier: Json = {"workdir": place.workdir or ".", "prelude": _exports(place.env | spec.verifier.env)}
    if bundled:
        verifier |= {"image": own_image, "build": None if own_image else str(tests), "layers": []}
    files = {name: file_sha256(path) for name, path in files_in(folder).items() if re.match(_DEFINING, name)}
    return Task(
        id=folder.name,
        prompt=prompt,
        category=str(spec.metadata.get("category", "")),
        digest=digest(files),
        image=image,
        build=None if image else environment,
        workdir=spec.environment.workdir or ".",
        layers=(environment,) if environment.is_dir() and not has_dockerfile else (),
        prelude=_exports(spec.environment.env),
        answers={
            "verifier": verifier,
            "tests": None if bundled else str(tests),
            "timeout_s": spec.verifier.timeout_sec,
            "may_connect": spec.tests_may_connect,
            "artifacts": {
                "/" + posixpath.normpath(one.source).lstrip("/"): one.exclude for one in spec.collected()
            }
            if spec.separate
            else None,
        },
        solution=_solution(folder / "solution", spec.solution.env),
    )


def _needs(spec: HarborTaskFile, folder: Path) -> Iterator[str]:
    """What the task asks for that we cannot give."""
    if spec.schema_version.partition(".")[0] != "1":
        yield f"schema {spec.schema_version}, and this release reads 1.x"
    if spec.steps:
        yield "several steps ([[steps]])"
    if (folder / "trajectory.json").exists():
        yield "an earlier conversation (trajectory.json)"
    for table in (spec.environment, spec.agent, spec.verifier, spec.tested_in):
        yield from (f"{what} ({key})" for key, what in _REFUSED.items() if (table.model_extra or {}).get(key))
        if table.os.lower() != "linux":
            yield f"the operating system {table.os}"
    if spec.separate:
        relative = (one.source for one in spec.collected() if not one.source.startswith("/"))
        yield from (f"an artifact at a relative path ({source})" for source in relative)
    own = spec.separate and (folder / "tests/Dockerfile").is_file()
    for name, table in (("environment", spec.agent), ("tests" if own else "environment", spec.verifier)):
        dockerfile = folder / name / "Dockerfile"
        text = _text(dockerfile) if dockerfile.is_file() else ""
        stage = re.split(r"(?im)^[ \t]*FROM\s", text)[-1]
        if re.search(r"(?im)^[ \t]*ENTRYPOINT[ \t]+(?![ \t]|\[[ \t\"]*\])", stage):
            yield f"a running service (ENTRYPOINT in {name}/Dockerfile)"
        users = (table.user, ["root", *re.findall(r"(?im)^[ \t]*USER\s+([^\s:]+)", stage)][-1])
        if len({"root" if user == "0" else user for user in users if user}) > 1:
            yield f"a user other than its image's (user = {table.user!r})"
    for name in ("environment", "tests") if spec.separate else ("environment",):
        for compose in sorted(folder.glob(f"{name}/docker-compose.y*ml")):
            yield f"Docker Compose ({name}/{compose.name})"


def _check_script(script: Path, *, may_fetch: bool) -> None:
    """A test script whose download fails usually goes on to write a reward of 0, for every arm alike."""
    if script.is_file() and b"\r\n" in script.read_bytes():
        raise InputError("tests/test.sh has Windows line endings, which a shell cannot run. Save it with LF")
    lines = (
        line for line in _text(script).splitlines() if not re.match(r"\s*#|.*--(no-index|offline)", line)
    )
    if not may_fetch and (found := next(filter(None, map(_FETCH.search, lines)), None)):
        raise InputError(
            f"its tests download something (`{found[0]}` in tests/test.sh). Give them a network with "
            "suite.grader.network=bridge, or set suite.offline=true if they pass without one"
        )


def _exports(variables: dict[str, str]) -> str:
    """Harbor fills ${NAME} from the host's environment, where the keys are. We only take its default."""
    words = []
    for name, value in variables.items():
        if match := _FROM_HOST.fullmatch(value):
            if match[2] is None:
                raise InputError(
                    f"it needs a variable of this machine ({match[1]}), and none enters a sandbox"
                )
            value = match[2]
        words.append(shlex.quote(f"{name}={value}"))
    return f"export {' '.join(words)}" if words else ""


def _solution(folder: Path, variables: dict[str, str]) -> Solution | None:
    if "solve.sh" not in (files := files_in(folder)):
        return None
    writes = "\n".join(write_command(name, path) for name, path in files.items())
    exports = _exports({"DEBIAN_FRONTEND": "noninteractive"} | variables)
    return Solution(
        script=f"(cd /solution || exit\n{writes}\nchmod +x solve.sh)\n{exports}\n/solution/solve.sh",
        test_command="ls -l",
    )


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"cannot read {path.parent.name}/{path.name}: {error.strerror}") from None
