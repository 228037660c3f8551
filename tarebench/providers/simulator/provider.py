"""`provider=simulated`: the simulator, standing where a real provider would."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar, Literal

from tarebench.core.errors import InputError, suggest
from tarebench.core.experiment import Experiment
from tarebench.core.prices import Catalog
from tarebench.core.task import Task
from tarebench.providers.base import SIMULATED_HEADER, Provider, Route
from tarebench.providers.simulator.policy import Behaviour, Policy, can_be_typed
from tarebench.providers.simulator.server import Simulator, Trouble


class SimulatedProvider(Provider, Behaviour, Trouble):
    """Starts a simulator for the run, unless `base_url` names one that is serving already."""

    paid: ClassVar[bool] = False
    operational: ClassVar[set[str]] = Provider.operational | {"base_url", *Trouble.model_fields}

    def check(self) -> None:
        """Refuse a `base_url` that is no simulator's, since calls to it could be real ones."""
        if not self.base_url:
            return
        import httpx2

        remedy = "Leave it out, or give the address that `tarebench simulate` prints."
        url = f"{self.base_url.rstrip('/')}/ledger"
        try:
            with httpx2.stream("GET", url, proxy=self.http_proxy, trust_env=False, timeout=30) as answer:
                simulated = SIMULATED_HEADER in answer.headers
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise InputError(f"No simulator answers at provider.base_url ({error}). {remedy}") from None
        if not simulated:
            raise InputError(
                "provider.base_url is not a simulator, so provider=simulated could send it real calls. "
                f"{remedy} To use that server, set provider=anthropic and budget_usd."
            )

    def route(self, model: str, catalog: Catalog) -> Route:
        return Route((self.base_url or "").rstrip("/"), "simulated-key")

    def upstream(self, models: set[str], catalog: Catalog) -> Literal["simulated"]:
        return "simulated"

    def reference_file(self, task: Task) -> str | None:
        return task.solution.script if task.solution and not can_be_typed(task.solution.script) else None

    def simulator(
        self, experiment: Experiment | None, tasks: list[Task], catalog: Catalog, port: int = 0
    ) -> Simulator:
        arms = experiment.arms if experiment else {}
        if (name := min(set(self.effects) - set(arms), default=None)) is not None:
            raise InputError(f"provider.effects names the unknown arm {name!r}. {suggest(name, arms)}")
        chances = {catalog.resolve(name): chance for name, chance in self.solve_chance_by_model.items()}
        behaviour = self.model_copy(update={"solve_chance_by_model": chances})
        return Simulator(Policy(behaviour, experiment, tasks), catalog, self, port)

    @contextmanager
    def serving(self, experiment: Experiment, tasks: list[Task], catalog: Catalog) -> Iterator[Provider]:
        if self.base_url:
            self.check()
            yield self
            return
        with self.simulator(experiment, tasks, catalog) as simulator:
            yield self.model_copy(update={"base_url": simulator.url})
