"""Choosing the test runner and the environment for each commit, so that commits share images."""

import posixpath
import re
import shlex
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from tarebench.core.errors import InputError
from tarebench.core.models import digest
from tarebench.core.recipe import Environment, Language, Recipe
from tarebench.core.task import Task
from tarebench.sandbox import Sandboxes
from tarebench.sandbox.environment_image import is_dependency_file
from tarebench.sandbox.installing import NoEnvironment
from tarebench.sandbox.runners import Runner
from tarebench.tasks.mining import environment_go, environment_node, environment_python
from tarebench.tasks.mining.environment_files import Files, holds

_SUFFIXES: dict[Language, str] = {"python": r"\.py$", "node": r"\.[cm]?[jt]sx?(\.snap)?$", "go": r"\.go$"}
_MANIFESTS: dict[Language, tuple[str, ...]] = {
    "python": environment_python.MANIFESTS,
    "node": ("package.json",),
    "go": ("go.mod",),
}
_LOCKS = {"python": ("uv.lock", "poetry.lock"), "node": environment_node.LOCKS, "go": ("go.mod",)}
_STEPS = {"python": environment_python.steps, "node": environment_node.steps, "go": environment_go.steps}
_LANGUAGES: dict[str, Language] = {"pytest": "python", "go": "go"}
_GIVE_DOCKERFILE = "Give a Dockerfile, and a test command that writes JUnit XML."

_REFUSED = r"refused|ECONNREFUSED|could not connect|can't connect|cannot connect|failed to connect"
_UNREACHABLE = (
    r"EAI_AGAIN|ENOTFOUND|ENETUNREACH|network is unreachable|failure in name resolution|no such host"
    r"|name or service not known|could not translate host name|dial udp"
)
_SERVICES = {
    "PostgreSQL": r"\b5432\b|postgres|psycopg",
    "MySQL": r"\b3306\b|mysql|mariadb",
    "Redis": r"\b6379\b|\bredis",
    "MongoDB": r"\b27017\b|mongo",
    "RabbitMQ": r"\b5672\b|amqp|rabbitmq",
    "Kafka": r"\b9092\b|kafka",
    "Elasticsearch": r"\b9200\b|elasticsearch",
    "Memcached": r"\b11211\b|memcache",
}
_DOCKER = r"connect to the Docker daemon|valid Docker environment|working container runtime|DockerException"


def service_needed(log: str) -> str | None:
    """What failing tests tried to reach, by their log."""
    if re.search(_DOCKER, log):
        return "Docker"
    # A traceback names the client's library on other lines than the error's, but so does any test's name.
    errors = "\n".join(line for line in log.splitlines() if re.search(f"(?i){_REFUSED}|{_UNREACHABLE}", line))
    if name := next((name for name, signs in _SERVICES.items() if re.search(f"(?i){signs}", errors)), None):
        return name
    if re.search(f"(?i){_UNREACHABLE}", errors):
        return "the network"
    return "a server" if re.search(r"(?i)connection refused|ECONNREFUSED", errors) else None


class Environments:
    """The environments of one repository's commits. Threads may share it."""

    def __init__(
        self,
        repository: Path,
        sandboxes: Sandboxes,
        base_image: str | None = None,
        dockerfile: Path | None = None,
        test_command: str | None = None,
        known: Iterable[Recipe] = (),
    ) -> None:
        """`known` holds the recipes of a suite that is being added to."""
        if dockerfile and not test_command:
            raise InputError("A Dockerfile needs a test command too, one that writes JUnit XML.")
        if dockerfile and base_image:
            raise InputError("A Dockerfile names its own base image. Give one or the other.")
        try:
            self._dockerfile = dockerfile and dockerfile.read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            raise InputError(f"Cannot read {dockerfile}: {error.strerror}.") from None
        if dockerfile and not re.search(r"(?im)^\s*FROM\s", self._dockerfile or ""):
            raise InputError(f"{dockerfile} has no FROM line, so it is no Dockerfile.")
        self._repository, self._sandboxes = repository, sandboxes
        self._base_image, self._test_command = base_image, test_command
        known = list(known)
        self._by_key: dict[str, Recipe | NoEnvironment] = {recipe.key: recipe for recipe in known}
        # Another repository's dependencies may include a later release of this one, with its fixes.
        self._last = {_family(recipe): recipe for recipe in known if holds(repository, recipe.tree)}
        self._building: dict[str, threading.Lock] = {}

    def runner(self, commit: str, test_files: Sequence[str]) -> Runner:
        """What runs these test files at `commit`."""
        if self._test_command:
            return Runner(name="junit", program=self._test_command)
        files = Files.of(self._repository, commit)
        tests = [name for name in test_files if name in files.blobs]
        written = [(key, name) for name in tests for key, ends in _SUFFIXES.items() if re.search(ends, name)]
        if not written:
            raise NoEnvironment("its tests are not Python, JavaScript, TypeScript or Go", _GIVE_DOCKERFILE)
        usual = _language(files, default=written[0][0])
        counts = Counter(key for key, _ in written)
        language = usual if usual in counts else counts.most_common(1)[0][0]
        tests = [name for key, name in written if key == language]
        # The shallowest test is the least likely to be a fixture, which may have a manifest of its own.
        near = files.within(posixpath.dirname(min(tests, key=lambda name: name.count("/"))) or ".")
        if language == "node":
            return environment_node.runner(near, tests)
        folders = [at.folder for at in near.upwards() if at.has(*_MANIFESTS[language])]
        if language == "go" and not folders:
            raise NoEnvironment("it has no go.mod")
        folder = next((name for name in folders if not re.search(r"(^|/)test", name)), ".")
        return Runner(name="go" if language == "go" else "pytest", folder=folder)

    def recipe(self, commit: str, runner: Runner) -> Recipe:
        """The recipe of the commit's own dependencies."""
        files = Files.of(self._repository, commit)
        if text := self._dockerfile:
            read = {name: blob for name, blob in files.blobs.items() if is_dependency_file(name, text)}
            return Recipe(language="dockerfile", install=text, tree=files.tree, key=digest([text, read])[:16])
        language = _language(files) if runner.name == "junit" else _LANGUAGES.get(runner.name, "node")
        above = list(files.within(runner.folder).upwards())
        # A member of a workspace is installed from the folder with the lock file.
        locked = [at for at in above if at.has(*_LOCKS[language]) or _is_npm_workspace(at, language)]
        project = (locked or above)[0]
        try:
            steps = _STEPS[language](project)
        except (AttributeError, TypeError, KeyError):
            raise NoEnvironment("its dependencies are declared in an unknown form") from None
        image = self._base_image or steps.base_image
        return Recipe(
            language=language,
            base_image=image,
            install="\n".join([f"cd ./{shlex.quote(project.folder)}", *steps.commands]) + "\n",
            tree=files.tree,
            key=digest([language, image, project.folder, steps.declared])[:16],
        )

    def candidates(self, commit: str, runner: Runner) -> Iterator[Environment]:
        """Environments to try in turn, each built only when it is asked for.

        One with the commit's very dependencies is the only one, if there is such. Otherwise the last that
        worked comes before a new one.
        """
        own = self.recipe(commit, runner)
        last = self._last.get(_family(own))
        if last and last.key != own.key and not isinstance(self._by_key.get(own.key), Recipe):
            yield Environment(recipe=last, repository=self._repository)
        with self._building.setdefault(own.key, threading.Lock()):
            if own.key not in self._by_key:
                self._by_key[own.key] = self._build(own)
        if isinstance(built := self._by_key[own.key], NoEnvironment):
            raise built
        yield Environment(recipe=built, repository=self._repository)

    def worked(self, environment: Environment) -> None:
        self._last[_family(environment.recipe)] = environment.recipe

    def _build(self, recipe: Recipe) -> Recipe | NoEnvironment:
        environment = Environment(recipe=recipe, repository=self._repository)
        try:
            with self._sandboxes.open(
                Task(id=recipe.name, prompt="", digest="", environment=environment)
            ) as box:
                pins = box.run('cat "$TAREBENCH_ENV/pins" 2>/dev/null').text.split()
        except NoEnvironment as error:
            return error
        return recipe.model_copy(update={"pins": tuple(pins)})


def _family(recipe: Recipe) -> tuple[str, ...]:
    """Recipes that may stand in for each other: of one language and base, and of one project's folder."""
    first = recipe.install if recipe.language == "dockerfile" else recipe.install.partition("\n")[0]
    return recipe.language, recipe.base_image, first


def _is_npm_workspace(files: Files, language: Language) -> bool:
    return language == "node" and "workspaces" in files.json("package.json")


def _language(files: Files, default: Language | None = None) -> Language:
    """Of the languages with a manifest at the root, the one with most files."""
    declared = [language for language, names in _MANIFESTS.items() if files.has(*names)]
    if not declared and not default:
        raise NoEnvironment("it is no Python, JavaScript or Go project", _GIVE_DOCKERFILE)
    counts = {key: sum(bool(re.search(_SUFFIXES[key], name)) for name in files.blobs) for key in declared}
    return max(counts, key=counts.__getitem__, default=default or "python")
