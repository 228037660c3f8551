"""A JavaScript or TypeScript project's test runner, and its install with npm, pnpm or yarn."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress

from tarebench.core.models import Json
from tarebench.sandbox.installing import BASE_IMAGES, NoEnvironment
from tarebench.sandbox.runners import Name, Runner
from tarebench.tasks.mining.environment_files import Files, Steps

LOCKS = ("package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "pnpm-workspace.yaml")
_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_RUNNERS: tuple[Name, ...] = ("vitest", "jest", "mocha")
# The options of a test script that decide how tests load, and whether each takes a value. Others, which
# choose files, reporters or coverage, are left out.
_OPTIONS = {
    "jest": {"--config": True, "-c": True, "--env": True, "--testEnvironment": True, "--testTimeout": True},
    "vitest": {"--config": True, "-c": True, "--environment": True, "--globals": False, "--dom": False},
    "mocha": dict.fromkeys(("--require", "-r", "--import", "--loader", "--config", "--opts", "--file"), True)
    | dict.fromkeys(("--ui", "-u", "--timeout", "-t", "--compilers", "--node-option", "-n"), True),
    "node": dict.fromkeys(("--require", "-r", "--import", "--loader", "--conditions", "--env-file"), True),
}
_TEST_PATHS = r"^--recursive$|^(?!-).*\*|^(\./)?(tests?|specs?|src|lib)([/.]|$)(?<!^spec)"
_PNPM_BY_LOCK = {"5": "7", "6": "8"}


def _commands(scripts: Json, name: str, depth: int = 0) -> Iterator[list[str]]:
    """The simple commands of a script, and of the scripts that it runs."""
    for command in re.split(r"&&|\|\||;", str(scripts.get(name, ""))) if depth < 4 else ():
        with suppress(ValueError):
            words = shlex.split(command)
            yield words
            if {"npm", "pnpm", "yarn", "run-s", "run-p", "npm-run-all"} & set(words):
                for word in words:
                    yield from _commands(scripts, word, depth + 1)


def _from_script(words: list[str]) -> Runner | None:
    """The runner that a command starts, to be started likewise."""
    for index, word in enumerate(words):
        program = re.sub(r"^_|\.[cm]?js$", "", word.rpartition("/")[2])
        name = next((name for name in _RUNNERS if name == program), None)
        if program in ("node", "tsx") and "--test" in words[index:]:
            name, program = "node", f"{program} --test"
        if not name:
            continue
        settings = [word.split("=", 1) for word in words[:index] if re.match(r"[A-Z_]+=", word)]
        if flags := [word for word in words[:index] if word.startswith("--experimental-")]:
            settings.append(["NODE_OPTIONS", " ".join(flags)])
        kept, paths, rest = [], [], iter(words[index + 1 :])
        for option in rest:
            flag, equals, _ = option.partition("=")
            if flag in _OPTIONS[name] or re.match(r"--experimental-(?!test-coverage)|--expose-gc", flag):
                kept += [option, next(rest, "")] if _OPTIONS[name].get(flag) and not equals else [option]
            elif flag in ("--ignore", "--exclude", "--extension") and name == "mocha":
                paths += [option] if equals else [option, next(rest, "")]
            elif name in ("mocha", "node") and re.search(_TEST_PATHS, option):
                paths.append(option)
        start = [f"{key}={shlex.quote(value)}" for key, value in settings]
        start += [program + " run" * (name == "vitest"), *map(shlex.quote, kept)]
        return Runner(name=name, program=" ".join(start), all_tests=shlex.join(paths))
    return None


def runner(files: Files, tests: Sequence[str]) -> Runner:
    """The runner of the nearest package that has one. `files` is seen from the folder of a test."""
    sources = "".join(files.within(".").text(test) for test in tests[:5])
    imported: dict[Name, str] = {"node": "node:test", "vitest": "vitest", "jest": "@jest/globals"}
    # A project that moves from one runner to another has tests for both meanwhile.
    needed = [name for name, module in imported.items() if re.search(rf"[\"']{module}[\"']", sources)]
    packages = [(at.folder, at.json("package.json")) for at in files.upwards() if at.has("package.json")]
    for folder, package in packages:
        scripts = package.get("scripts") or {}
        for script in ["test", *(name for name in scripts if "test" in name or "unit" in name)]:
            for found in filter(None, map(_from_script, _commands(scripts, script))):
                if found.name in needed or not needed:
                    return found.model_copy(update={"folder": folder})
    for folder, package in packages:
        declared = {name for section in _SECTIONS for name in package.get(section) or ()}
        for name in needed or _RUNNERS:
            if name in declared or name == "node":
                return Runner(name=name, folder=folder)
    if needed == ["node"]:
        return Runner(name="node")
    raise NoEnvironment(
        "its test runner is not jest, vitest, mocha or node:test",
        "Give a test command that writes JUnit XML.",
    )


def steps(files: Files) -> Steps:
    package = files.json("package.json")
    manifests = {
        name: [files.json(name).get(key) for key in (*_SECTIONS, "overrides", "resolutions")]
        for name in files.names()
        if re.fullmatch(r"((?!node_modules|fixture|test)[^/]+/){1,3}package\.json", name)
        and ("workspaces" in package or files.has("pnpm-workspace.yaml"))
    } | {"": [package.get(key) for key in (*_SECTIONS, "overrides", "resolutions", "pnpm")]}
    manager, _, version = str(package.get("packageManager", "")).partition("+")[0].partition("@")
    tool = 'npm install -g --prefix "$TAREBENCH_ENV" --no-audit --no-fund'
    if manager == "pnpm" or files.has("pnpm-lock.yaml", "pnpm-workspace.yaml"):
        lock = re.match(r"lockfileVersion: '?(\d)", files.text("pnpm-lock.yaml"))
        version = version or _PNPM_BY_LOCK.get(lock[1] if lock else "", "10")
        install = "pnpm install --no-frozen-lockfile --package-import-method copy"
        commands = [f"{tool} {shlex.quote(f'pnpm@{version}')}", f"{install} || {install} --ignore-scripts"]
    elif "__metadata:" in files.text("yarn.lock") or (manager == "yarn" and not version.startswith("1.")):
        install = "YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install"
        commands = [
            f"{tool} {shlex.quote(f'@yarnpkg/cli-dist@{version or 4}')}",
            f"{install} || {install} --mode=skip-build",
        ]
    elif manager == "yarn" or files.has("yarn.lock"):
        install = "yarn install --non-interactive --ignore-engines --production=false"
        commands = [f"{tool} yarn@1", f"{install} || {install} --ignore-scripts"]
    elif any(map(any, manifests.values())):
        # It keeps to the lock file as `npm ci` does, but also takes one that is out of date.
        install = "npm install --include=dev --no-audit --no-fund"
        commands = [f"{install} || {install} --ignore-scripts --legacy-peer-deps"]
    else:
        commands = []
    declared = [commands, manifests, [files.blob(name) for name in LOCKS]]
    return Steps(_base_image(files, package), ["export HUSKY=0", *commands], declared)


def _base_image(files: Files, package: Json) -> str:
    """The default Node.js, unless the project asks for a later one."""
    engines = package.get("engines")
    asked = [files.text(".nvmrc"), str(engines.get("node", "")) if isinstance(engines, dict) else ""]
    default = re.findall(r"\d+", BASE_IMAGES["node"])[0]
    majors = [found[1] for text in asked if (found := re.match(r"\s*[v^~>= ]*(\d\d)\b", text))]
    return BASE_IMAGES["node"].replace(default, max([default, *majors]))
