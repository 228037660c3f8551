"""The table of released Python names that have moved, and the import hook that keeps them working."""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

ALIASES = {
    "analysis.holdout": "holdout.analysis",
    "analysis.holdout.summary": "holdout.analysis.summary",
    "analysis.holdout.summary:Arm": "holdout.analysis.summary:ArmSessions",
    "analysis.holdout:judge": "holdout.analysis:analyse_sessions",
    "analysis.migration:judge": "analysis.migration:analyse_cases",
    "analysis.migration:render": "report.migration",
    "analysis.readers": "importers",
    "analysis.readers.cells": "importers.cells",
    "analysis.readers.pricing": "importers.pricing",
    "analysis.readers.sources": "importers.sources",
    "analysis.readers.tables": "importers.tables",
    "analysis.readers:analyze_sources": "analysis.imported",
    "analysis.sections": "report.benchmark",
    "analysis.sections:Section": "report.document:BareTable",
    "analysis.summary:Policy": "analysis.summary:TierPolicy",
    "analysis:markdown": "report.benchmark",
    "analysis:render": "report.benchmark",
    "core.lock:Terms": "core.lock:RegisteredPlan",
    "core.provider": "providers.base",
    "gateway.live": "holdout.gateway",
    "gateway.live.asks": "holdout.gateway.client_request",
    "gateway.live.asks:Ask": "holdout.gateway.client_request:ClientRequest",
    "gateway.live.book": "holdout.gateway.recorder",
    "gateway.live.book:Book": "holdout.gateway.recorder:SessionRecorder",
    "gateway.live.server": "holdout.gateway.server",
    "gateway.live:Book": "holdout.gateway:SessionRecorder",
    "simulator": "providers.simulator",
    "simulator.policy": "providers.simulator.policy",
    "simulator.policy:Effect": "providers.simulator.policy:PlantedEffect",
    "simulator.server": "providers.simulator.server",
    "store.holdout": "holdout.store",
    "store.holdout:Assignment": "holdout.store:SessionAssignment",
    "store.holdout:Settings": "holdout.store:StoreSettings",
    "studies.assumptions": "planning.assumptions",
    "studies.montecarlo": "holdout.montecarlo",
    "studies.montecarlo.study": "holdout.montecarlo.study",
    "studies.montecarlo.study:Scenario": "holdout.montecarlo.study:HoldoutScenario",
    "studies.montecarlo.worlds": "holdout.montecarlo.worlds",
    "studies.montecarlo.worlds:World": "holdout.montecarlo.worlds:SessionWorld",
    "tasks.trajectories": "importers.trajectories",
    "tasks.trajectories.base": "importers.trajectories.base",
    "tasks.trajectories.base:Reply": "importers.trajectories.base:RecordedReply",
    "tasks.trajectories.pins": "importers.trajectories.pins",
}
"""From `module` or `module:name` to where it is today, both within `tarebench`."""


def resolver(module: str) -> Callable[[str], Any]:
    """The `__getattr__` of a module that has lost a name, or has moved as a whole."""
    old = module.removeprefix("tarebench.")

    def resolve(name: str) -> Any:
        target = ALIASES.get(f"{old}:{name}") or ALIASES.get(old)
        if not target:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        home, _, renamed = target.partition(":")
        found = getattr(import_module(f"tarebench.{home}"), renamed or name)
        if name == "__all__":
            return [*found, *(key.partition(":")[2] for key in ALIASES if key.startswith(f"{old}:"))]
        return found

    return resolve


class _MovedModules:
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        moved = name.startswith("tarebench.") and name.removeprefix("tarebench.") in ALIASES
        return ModuleSpec(name, self, is_package=True) if moved else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = resolver(module.__name__)


# First, or the __pycache__ that an upgrade leaves in a moved package's folder would pass for the package.
sys.meta_path.insert(0, _MovedModules())
