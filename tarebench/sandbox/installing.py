"""Installing a recipe's dependencies through a sandbox, and then taking the project's source out again.

The same steps fill a container that becomes an image, and a folder of this machine.
"""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tarebench.core.errors import InputError
from tarebench.core.models import digest
from tarebench.core.recipe import Environment, Recipe
from tarebench.sandbox.base import Sandbox
from tarebench.sandbox.package_settings import Settings
from tarebench.sandbox.releases import LIST_RELEASES
from tarebench.sandbox.trees import Trees

BASE_IMAGES = {"python": "python:3.12-bookworm", "node": "node:22-bookworm", "go": "golang:1.26-bookworm"}
ROOT = "/opt/environment"
"""Where an image holds what is installed outside the workspace."""
_INSTALL_SECONDS = 3600

_ACTIVATE = {
    "python": 'export VIRTUAL_ENV="$TAREBENCH_ENV/venv" PATH="$TAREBENCH_ENV/venv/bin:$PATH"',
    "node": 'export PATH="$TAREBENCH_WORKSPACE/node_modules/.bin:$TAREBENCH_ENV/bin:$PATH" '
    "npm_config_update_notifier=false YARN_NODE_LINKER=node-modules",
    "go": 'export GOMODCACHE="$TAREBENCH_ENV/go-modules" GOCACHE="$TAREBENCH_ENV/go-cache" '
    "GOTOOLCHAIN=local GOFLAGS=-modcacherw",
}
_OFFLINE = {
    "python": 'export UV_OFFLINE=1 UV_NO_SYNC=1 UV_PROJECT_ENVIRONMENT="$VIRTUAL_ENV"',
    "node": "export npm_config_offline=true npm_config_verify_deps_before_run=false",
    "go": "export GOPROXY=off GOSUMDB=off",
}
# An editable install points at the folder of the build. This one follows the workspace, wherever that is.
# It also names src/, since commits that share an environment may differ in their layout.
_POINT_AT_WORKSPACE = r"""
import importlib.metadata, json, os, re, sysconfig
here, roots = os.getcwd(), []
for package in importlib.metadata.distributions():
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    if "dir_info" not in origin:
        continue
    for entry in package.files or ():
        path = entry.locate()
        if path.name == "METADATA":
            path.write_bytes(path.read_bytes().partition(b"\n\n")[0] + b"\n")
        elif path.suffix == ".pth":
            roots += [line for line in path.read_text().splitlines() if line.startswith(here)]
        elif path.name.endswith("_finder.py"):
            mapping = re.findall("^MAPPING.*", path.read_text(), re.M)[0]
            roots += map(os.path.dirname, re.findall(f"'({re.escape(here)}/[^']*)'", mapping))
        elif not origin["dir_info"].get("editable") and path.suffix in (".py", ".pyi", ".pyc", ".so"):
            path.unlink(missing_ok=True)
roots = [*dict.fromkeys([*(os.path.relpath(root, here) for root in roots), "src", "."])]
with open(sysconfig.get_path("purelib") + "/workspace.pth", "w") as file:
    workspace = f"os.environ.get('TAREBENCH_WORKSPACE', {here!r})"
    paths = ", ".join(f"os.path.normpath({workspace} + {'/' + root!r})" for root in roots)
    print(f"import os, sys; sys.path += [{paths}]", file=file)
"""
_FINISH = {
    "python": f"python -I -c {shlex.quote(_POINT_AT_WORKSPACE)}",
    "node": f"{LIST_RELEASES}\nfind . -path '*/node_modules/.cache' -prune -exec rm -rf {{}} +",
    "go": r"""
find . -name go.mod -not -path '*/testdata/*' -not -path '*/vendor/*' | while read -r file; do
  for folder in "$GOMODCACHE" "$GOMODCACHE/cache/download"; do
    module=$(sed -n 's/^module[[:space:]]*"\{0,1\}\([^"[:space:]]*\).*/\1/p' "$file" |
      awk '{ gsub(/[A-Z]/, "!&"); print tolower($0) }')
    rm -rf "$folder/$module"@v* "$folder/$module"/@v/*.zip
  done
done
rm -rf "$GOMODCACHE/cache/vcs"
""",
}
# What the install added to the workspace is kept only if it cannot hold the project's source.
_KEPT = {"python": r"(^|/)_*version_*\.py$", "node": r"(^|/)node_modules$", "dockerfile": "."}
_REMOVE_SOURCE = r"""
export GIT_DIR="$HOME/tree.git" GIT_WORK_TREE="$PWD"
git init -q --template=
git update-index --add --remove --info-only -z --stdin <"$HOME/files"
git -c core.quotePath=false ls-files --others --directory | sed 's|/$||' |
  { grep -E "$kept" || true; } >"$TAREBENCH_ENV/installed"
aside=$(mktemp -d "$TAREBENCH_ENV/aside.XXXXXX")
while IFS= read -r path; do
  mkdir -p "$aside/$(dirname "./$path")" && mv "./$path" "$aside/$path"
done <"$TAREBENCH_ENV/installed"
built=$PWD && cd / && rm -rf "$built" "$TAREBENCH_WORKSPACE"
chmod 755 "$aside" && mv "$aside" "$TAREBENCH_WORKSPACE"
[ "$built" = "$TAREBENCH_WORKSPACE" ] || ln -s "$TAREBENCH_WORKSPACE" "$built"
"""


class NoEnvironment(InputError):
    """The dependencies of one tree cannot be installed. Those of another may be."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(f"{reason[0].upper()}{reason[1:]}. {detail}".strip())
        self.reason = reason


def identity(recipe: Recipe) -> str:
    """The name of what is built, which changes with our own steps too."""
    steps = [table.get(recipe.language) for table in (_ACTIVATE, _FINISH, _KEPT)]
    return f"{recipe.name}-{digest([*steps, _REMOVE_SOURCE])[:6]}"


def prelude(recipe: Recipe, root: str, workspace: str, *, offline: bool = True) -> str:
    """The shell lines that let a command use the environment in `root`."""
    where = f"export TAREBENCH_ENV={shlex.quote(root)} TAREBENCH_WORKSPACE={shlex.quote(workspace)}"
    tables = (_ACTIVATE, _OFFLINE) if offline else (_ACTIVATE,)
    return "\n".join(
        [where, *(table.get(recipe.language, "") for table in tables), 'export TAREBENCH_PATH="$PATH"\n']
    )


@contextmanager
def checked_out(environment: Environment) -> Iterator[Path]:
    """A temporary copy of the recipe's tree."""
    with tempfile.TemporaryDirectory(prefix="tarebench-") as scratch:
        trees, folder = Trees(environment.repository), Path(scratch, "tree")
        if not any(trees.folder.glob("pack/*.pack")):
            trees = Trees(Path(scratch))
            trees.add(environment.repository, environment.recipe.tree)
        folder.mkdir()
        with trees.archive(environment.recipe.tree) as archive:
            archive.seek(0)
            subprocess.run(["tar", "-xf", "-", "--no-same-owner"], stdin=archive, cwd=folder, check=True)
        yield folder


def install(sandbox: Sandbox, recipe: Recipe, tree: Path, root: str, workspace: str, given: Settings) -> None:
    """Install from `tree` into `root`. Afterwards `workspace` holds only dependencies."""
    home = '"$TAREBENCH_STATE/home"'
    sandbox.must(f"mkdir -p {home}/tmp {shlex.quote(root)}")
    names = (path.relative_to(tree) for path in tree.rglob("*") if path.is_symlink() or path.is_file())
    files = {"files": b"".join(os.fsencode(name) + b"\0" for name in names), **given.files}
    files["pins"] = "\n".join(recipe.pins).encode()
    for name, content in files.items():
        sandbox.must(f'f={home}/{shlex.quote(name)}; mkdir -p "${{f%/*}}"; cat >"$f"', stdin=content)
    steps = [
        f"set -e; export HOME={home} TMPDIR={home}/tmp CI=1",
        prelude(recipe, root, workspace, offline=False),
        given.exports(),
    ]
    if recipe.language != "dockerfile":
        if not sandbox.put([tree]):
            raise NoEnvironment("the tree cannot be unpacked")
        steps += [f"(\n{recipe.install}\n)", _FINISH[recipe.language]]
    steps += [f"kept={shlex.quote(_KEPT.get(recipe.language, '^$'))}", _REMOVE_SOURCE]
    done = sandbox.run("\n".join(steps), timeout=_INSTALL_SECONDS)
    if done.status != 0:
        raise NoEnvironment(
            "its dependencies do not install",
            f"The log ends:\n{given.redact(done.text)[-2000:].strip()}\n"
            "If Docker's builds cannot reach a package registry, set sandbox.build_network=host.",
        )
