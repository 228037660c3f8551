"""The set-up that every paid study shares."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import ConfigDict

from tarebench import __version__
from tarebench.core.config import Config
from tarebench.core.defaults import kept
from tarebench.core.errors import InputError
from tarebench.core.kinds import Kind, Kinds, Spec
from tarebench.core.lock import Lock, Registration
from tarebench.core.models import Frozen, Json, Stored
from tarebench.core.prices import Catalog
from tarebench.providers.base import Provider
from tarebench.store import Run

PROVIDERS: Kinds[Provider] = Kinds(
    "providers",
    anthropic="tarebench.providers.base:Provider",
    bedrock="tarebench.providers.bedrock:BedrockProvider",
    vertex="tarebench.providers.vertex:VertexProvider",
    openai="tarebench.providers.openai:OpenAIProvider",
    openrouter="tarebench.providers.openai:OpenRouterProvider",
    simulated="tarebench.providers.simulator:SimulatedProvider",
)


class PaidManifest(Frozen):
    """The fields that the manifest of every paid run has. A study's own manifest fixes their order."""

    model_config = ConfigDict(from_attributes=True)

    created_at: datetime
    provider: Spec
    upstream: str
    versions: dict[str, str]
    prices: Catalog
    registration: Registration | None
    rerun: str


M = TypeVar("M", bound=Stored)


@dataclass(frozen=True)
class Setup(ABC, Generic[M]):
    """A paid run's parts, for a study whose manifest is `M`. Building one needs no key, engine or extra."""

    manifest_type: ClassVar[type[Any]]
    settings_types: ClassVar[Json]
    """The types of the study's settings, as `without_added` takes them."""
    locked_price_fields: ClassVar[set[str]]
    uses_sandboxes: ClassVar[bool] = False

    config: Config
    provider: Provider
    catalog: Catalog
    earlier: Json
    """The settings of the run or the lock to go on from, in the form of a registered plan."""

    @staticmethod
    def shared(config: Config, earlier: Json | None) -> tuple[Config, Provider, Catalog, Json]:
        """The fields above. A setting that no file or override states keeps its earlier value."""
        was = earlier or {}
        catalog = Catalog.load(config.conf_dirs, was.get("prices"))
        config = kept(config, {name: was[name] for name in ("limits", "repeats", "seed") if name in was})
        return config, kept(PROVIDERS.build(config.provider, "provider"), was.get("provider")), catalog, was

    @abstractmethod
    def parts(self) -> list[Kind]:
        """Every plug-in that can change a result."""

    @abstractmethod
    def models(self) -> set[str]:
        """Every model that the run may call."""

    @property
    @abstractmethod
    def tasks(self) -> Sequence[Any]:
        """The tasks or cases. They are read, and downloaded if need be, on first use."""

    @abstractmethod
    def to_download(self) -> int:
        """How many of the tasks are not on this machine."""

    @abstractmethod
    def describe(self, registration: Registration | None) -> M:
        """The manifest of a run that begins now."""

    @staticmethod
    @abstractmethod
    def identity(manifest: M) -> Json:
        """What a resume may not change."""

    @abstractmethod
    def resumed(self, run: Run, was: M, wanted: M) -> Json:
        """The study's own fields of the stored manifest that a resume changes."""

    @abstractmethod
    def plan_settings(self) -> Json:
        """The registered plan's settings and prices."""

    @abstractmethod
    def plan_tasks(self, lock: Lock | None, left_open: dict[str, str]) -> Json:
        """What the registered plan fixes of the tasks. The reason for any gap is added to `left_open`."""

    @staticmethod
    @abstractmethod
    def settings_of(manifest: M) -> Json:
        """The settings that a run began with, in the form of a registered plan."""

    @staticmethod
    @abstractmethod
    def recorded(manifest: M, lock: Lock) -> Json:
        """What a run recorded of the settings and tasks that `lock` fixes."""

    def way_to_keep(self, run: Run, was: M, wanted: M) -> str:
        """When a resume is refused: a line on how a new run could keep what was paid for."""
        return ""

    def own_versions(self) -> dict[str, str]:
        """Versions that belong to the study and to none of its parts."""
        return {}

    def problems(self) -> Iterator[str]:
        """Why the run cannot start: the budget, the extras and the key."""
        if self.provider.paid and self.config.budget_usd is None:
            yield "A paid run needs a budget. Add budget_usd=DOLLARS; it is never exceeded."
        steps = [part.check for part in self.parts()]
        steps += [partial(self.provider.route, model, self.catalog) for model in self.models()]  # type: ignore[misc]
        for step in steps:
            try:
                step()
            except InputError as error:
                yield str(error)

    @property
    def provider_settings(self) -> Spec:
        return self.provider.model_dump(mode="json", exclude=self.provider.operational)

    def manifest_fields(self, registration: Registration | None, **versions: str) -> Json:
        """The values of a `PaidManifest`."""
        versions = {"tarebench": __version__} | versions | self.own_versions()
        for part in self.parts():
            versions |= part.versions()
        return {
            "created_at": datetime.now(UTC),
            "provider": self.provider_settings,
            "upstream": self.provider.upstream(self.models(), self.catalog),
            "versions": versions,
            "prices": self.catalog.closed(),
            "registration": registration,
            "rerun": self.config.command,
        }

    @classmethod
    def locked_prices(cls, catalog: Catalog, models: Iterable[str]) -> Json:
        return {
            name: model.model_dump(
                mode="json", include={*cls.locked_price_fields, "origin"}, exclude_defaults=True
            )
            for name in sorted(models)
            if (model := catalog.models.get(name))
        }
