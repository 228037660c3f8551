"""How a project's dependencies are installed, in an image or on this machine."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from tarebench.core.models import Frozen, digest

Language = Literal["python", "node", "go", "dockerfile"]
DEPENDENCY_FILES = (
    *("pyproject.toml", "setup.py", "setup.cfg", "*requirements*.txt", "Pipfile", "environment.yml"),
    *(
        "package.json",
        "package-lock.json",
        "pnpm-*.yaml",
        ".npmrc",
        ".yarnrc*",
        "go.mod",
        "go.sum",
        "go.work",
    ),
    *("Cargo.toml", "rust-toolchain*", "Gemfile", "*.gemspec", "version.rb", "composer.json", "mix.exs"),
    *("pom.xml", "mvnw", ".mvn/*", "*.gradle", "*.gradle.kts", "gradlew", "gradle/*", "gradle.properties"),
    *("build.sbt", "*.csproj", "*.fsproj", "*.sln", "*.props", "global.json", "[nN]u[gG]et.[cC]onfig"),
    *("Package.swift", "Package.resolved", "pubspec.yaml", "conanfile.*", "vcpkg.json", "*.cabal"),
    *("*.lock", ".dockerignore"),
)
"""The files that a user's Dockerfile may read without naming them, at any depth."""


class Recipe(Frozen):
    """What a suite stores of an environment. It names no path of a machine, and holds no credential."""

    language: Language
    base_image: str = ""
    install: str
    """Shell commands to run in a copy of the tree, or the text of the user's Dockerfile."""
    tree: str = Field(pattern=r"^[0-9a-f]{40,64}$")
    """The id of the git tree to install from. None of its source stays in the environment."""
    key: str
    """A hash of the dependencies that the tree declares. Trees with one key need one environment."""
    pins: tuple[str, ...] = ()
    """The versions that the first build chose for Python packages, which later builds keep to."""

    @property
    def name(self) -> str:
        return f"{self.language}-{digest(self.model_dump(exclude={'pins'}))[:16]}"


class Environment(Frozen):
    """A recipe, and where its tree is found on this machine."""

    recipe: Recipe
    repository: Path
    """A git repository, or a suite's `Trees`, which holds the tree. It is read only for a build."""
