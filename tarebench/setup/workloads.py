"""What a trial takes, by agent and tasks (conf/workloads.yaml): default assumptions and limits."""

from collections.abc import Iterable
from functools import cache

from tarebench.core.experiment import Arm, Effort, Limits
from tarebench.core.installed import shipped
from tarebench.core.models import Frozen, Json, Stored, read_yaml
from tarebench.tasks import Suite, mined

_BYTES_A_TOKEN = 4


class Workload(Frozen):
    """An empty list of `agents`, `tasks` or `efforts` matches any."""

    basis: str
    """Whose figures these are."""
    agents: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    efforts: tuple[Effort, ...] = ()
    assume: Json = {}  # noqa: RUF012, pydantic copies it
    """Defaults for the options of `plan`."""
    limits: Limits = Limits()

    @property
    def last_prompt_bytes(self) -> int:
        """The size of a usual trial's last request, or 0 if nothing is assumed."""
        turns, first, output, tool = (
            self.assume.get(name, 0) for name in ("turns", "prompt_tokens", "output_tokens", "tool_tokens")
        )
        return int(_BYTES_A_TOKEN * (first + turns * (output + tool)))


class _File(Stored):
    workloads: tuple[Workload, ...]


def workload(arm: Arm, suite: Suite) -> Workload:
    agent = {arm.agent.get("kind"), str(arm.agent.get("build")).removeprefix("shipped:")}
    tasks = {suite.name, "repositories" if _whole_repositories(suite) else "small"}
    return next(
        each
        for each in _workloads()
        if all(
            not wanted or given & set(wanted)
            for wanted, given in ((each.agents, agent), (each.tasks, tasks), (each.efforts, {arm.effort}))
        )
    )


def default_limits(arms: Iterable[Arm], suite: Suite) -> Json:
    """All arms share their limits, so each is the highest that any arm needs."""
    limits = [workload(arm, suite).limits for arm in arms]
    return {name: max(getattr(each, name) for each in limits) for name in Limits.model_fields}


def _whole_repositories(suite: Suite) -> bool:
    if suite.real or suite.kind in ("swebench", "harbor"):
        return True
    folder = suite.path.expanduser() if suite.path else None
    return bool(folder and any(map(mined.is_task, (folder, *folder.glob("*/")))))


@cache
def _workloads() -> tuple[Workload, ...]:
    return read_yaml(_File, shipped("conf", "workloads.yaml")).workloads
