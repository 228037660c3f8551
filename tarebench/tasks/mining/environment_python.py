"""Installing a Python project's dependencies, and those of its tests, with uv, Poetry or pip."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator

from tarebench.core.models import Json
from tarebench.sandbox.installing import BASE_IMAGES
from tarebench.tasks.mining.environment_files import Files, Steps

MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt")
_FOR_TESTS = ("test", "tests", "testing")
_FOR_DEVELOPMENT = ("dev", "develop", "development")
_REQUIREMENTS = r"(requirements[-_/](?:{0})|(?:{0})[-_/]requirements)\.txt"
_PIP = 'python -m pip install -q --disable-pip-version-check --no-compile -c "$HOME/pins"'
# The tool lives apart, so that its own dependencies are not taken for the project's.
_TOOL = (
    'python3 -m venv --without-pip "$HOME/tool" && python -m pip --python "$HOME/tool/bin/python" install -q'
)


def steps(files: Files) -> Steps:
    project = files.toml("pyproject.toml")
    tool = project.get("tool", {})
    requirements: list[str] = []
    if files.has("uv.lock") or {"sources", "index", "workspace"} & tool.get("uv", {}).keys():
        commands = _with_uv(files, project)
    elif files.has("poetry.lock") or {"dependencies", "group"} & tool.get("poetry", {}).keys():
        commands = _with_poetry(project)
    else:
        requirements = _requirements_files(files)
        commands = _with_pip(files, project, requirements)
    declared = [
        commands,
        [project.get("project", {}).get(key) for key in ("name", "dependencies", "optional-dependencies")],
        [project.get("project", {}).get(key) for key in ("scripts", "entry-points")],
        [project.get("dependency-groups"), tool.get("uv"), tool.get("poetry", {}) | {"version": None}],
        [files.blob(name) for name in ("uv.lock", "poetry.lock", "setup.py", "setup.cfg")],
        [files.blob(name) for name in files.names() if re.search(r"requirements.*\.txt$", name)],
    ]
    # The build has no git history, from which some projects work out their version.
    version = found[0] if (found := re.search(r"\d+(\.\d+)+", files.last_tag())) else "0.1"
    names = ("SETUPTOOLS_SCM_PRETEND_VERSION", "PDM_BUILD_SCM_VERSION", "PBR_VERSION")
    start = [
        'python3 -m venv "$VIRTUAL_ENV"',
        f"export {' '.join(f'{name}={version}' for name in names)}",
    ]
    end = [
        f"python -c 'import pytest' 2>/dev/null || {_PIP} pytest",
        # Otherwise each new sandbox would compile what it imports.
        'python -m compileall -qq -x "/(pip|setuptools|tests)/" "$VIRTUAL_ENV/lib" || true',
        "python -m pip freeze --exclude-editable | { grep '^[A-Za-z0-9._-]*==' || true; } "
        '>"$TAREBENCH_ENV/pins"',
    ]
    return Steps(_base_image(files, project), [*start, *commands, *end], declared)


def _base_image(files: Files, project: Json) -> str:
    """The default Python, or the nearest that the project allows."""
    poetry = project.get("tool", {}).get("poetry", {}).get("dependencies", {})
    allowed = str(project.get("project", {}).get("requires-python") or poetry.get("python") or "")
    default = minor = int(re.findall(r"3\.(\d+)", BASE_IMAGES["python"])[0])
    for sign, number, patch in re.findall(r"([<>=~^]+)\s*3\.(\d+)(\.[\d*]+)?", allowed):
        if sign.startswith("<"):
            minor = min(minor, int(number) - (sign == "<" and patch in ("", ".0")))
        elif sign in ("==", "~") or (sign == "~=" and patch):
            minor = int(number)
        else:
            minor = max(minor, int(number))
    return BASE_IMAGES["python"].replace(f"3.{default}", f"3.{max(minor, 8)}")


def _among(names: Iterable[str], wanted: tuple[str, ...]) -> list[str]:
    return [name for name in names if name.lower() in wanted]


def _for_tests(project: Json) -> tuple[list[str], list[str]]:
    """The extras and the dependency groups that tests need: their own, or else those for development."""
    extras = project.get("project", {}).get("optional-dependencies", {})
    groups = project.get("dependency-groups", {})
    wanted = _FOR_TESTS if _among([*extras, *groups], _FOR_TESTS) else _FOR_DEVELOPMENT
    return _among(extras, wanted), _among(groups, wanted)


def _with_uv(files: Files, project: Json) -> list[str]:
    extras, groups = _for_tests(project)
    options = [*(f"--extra={name}" for name in extras), *(f"--group={name}" for name in groups)]
    options += ["--no-default-groups"] * bool(groups) + ["--frozen"] * files.has("uv.lock")
    sync = '"$HOME/tool/bin/uv" sync -q --inexact --all-packages --link-mode=copy --no-python-downloads'
    where = 'UV_PROJECT_ENVIRONMENT="$VIRTUAL_ENV" UV_PYTHON="$VIRTUAL_ENV/bin/python"'
    return [f"{_TOOL} uv", f"{where} {sync} {shlex.join(options)}"]


def _with_poetry(project: Json) -> list[str]:
    poetry = project.get("tool", {}).get("poetry", {})
    extras = [*_for_tests(project)[0], *_among(poetry.get("extras", {}), _FOR_TESTS)]
    groups = _among([*poetry.get("group", {}), *project.get("dependency-groups", {})], _FOR_TESTS)
    options = shlex.join([*(f"--extras={name}" for name in extras), *(f"--with={name}" for name in groups)])
    install = f'"$HOME/tool/bin/poetry" install -n {options}'
    return [
        f"{_TOOL} --no-compile poetry",
        "export POETRY_KEYRING_ENABLED=false",
        # The lock file may be stale or of an old format, and the project may be no package.
        f'{install} || {{ "$HOME/tool/bin/poetry" lock -n && {{ {install} || {install} --no-root; }}; }}',
    ]


def _requirements_files(files: Files) -> list[str]:
    names = files.names()
    for_tests, for_development = (
        [name for name in names if re.fullmatch(_REQUIREMENTS.format("|".join(words)), name)]
        for words in (_FOR_TESTS, _FOR_DEVELOPMENT)
    )
    return [*["requirements.txt"] * files.has("requirements.txt"), *(for_tests or for_development)]


def _group(groups: Json, name: str, seen: tuple[str, ...] = ()) -> Iterator[str]:
    for entry in groups.get(name, []) if name not in seen else []:
        yield from (
            [entry] if isinstance(entry, str) else _group(groups, entry["include-group"], (*seen, name))
        )


def _from_tox(files: Files) -> list[str]:
    """The plain packages among the dependencies of tox's default environment."""
    section = re.search(r"(?ms)^\[testenv\]\s*$(.*?)(?=^\[|\Z)", files.text("tox.ini"))
    listed = re.search(r"(?m)^deps\s*=(.*(?:\n[ \t].*)*)", section[1]) if section else None
    lines = (line.partition("#")[0].strip() for line in listed[1].splitlines()) if listed else ()
    return [line for line in lines if re.fullmatch(r"\w[\w.\[\],<>=!~ -]*", line)]


def _with_pip(files: Files, project: Json, requirements: list[str]) -> list[str]:
    extras, groups = _for_tests(project)
    setup = files.text("setup.py") + files.text("setup.cfg")
    if "extras_require" in setup:
        # Only running setup.py tells which extras it has. pip passes over those that it has not.
        named = re.findall(r"(?m)(?:^|[\"'])(\w+)(?:[\"']\s*:|\s*=)", setup.partition("extras_require")[2])
        extras += sorted(set(_among(named, _FOR_TESTS) or _among(named, _FOR_DEVELOPMENT) or _FOR_TESTS))
    packages = [entry for name in groups for entry in _group(project["dependency-groups"], name)]
    if not (extras or groups or set(requirements) - {"requirements.txt"}):
        packages = _from_tox(files)
    packages += [word for name in requirements for word in ("-r", posixpath.normpath(name))]
    commands = [f"{_PIP} {shlex.join(packages)}"] if packages else []
    if files.has("setup.py") or "project" in project or "[metadata]" in setup:
        target = shlex.quote(f".[{','.join(extras)}]" if extras else ".")
        table = project.get("project", {})
        optional = table.get("optional-dependencies", {})
        needed = [*table.get("dependencies", []), *(one for name in extras for one in optional.get(name, []))]
        # An application may declare its dependencies without being a package that can be built.
        application = table and "build-system" not in project and not setup
        instead = f" || {_PIP} {shlex.join(needed or ['pytest'])}" if application else ""
        commands.append(f"{_PIP} --use-pep517 -e {target}{instead}")
    return commands
