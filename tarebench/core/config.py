"""A composed configuration. Each part's own settings are validated when that part is built."""

import shlex
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from tarebench.core.experiment import Effort, Limits, Name
from tarebench.core.kinds import Spec
from tarebench.core.models import Frozen, Json
from tarebench.core.privacy import shareable_override

_OF_THE_MACHINE = ("out", "workers", "engine", "retry_pause_s", "retry_dropped", "traces")


class Config(Frozen):
    name: Name
    hypothesis: str = ""
    next: str = ""
    """Advice, printed after a simulated run."""
    vars: Json = Field(default_factory=dict)
    """Values that the experiment's file refers to as ${vars.NAME}."""
    study: Spec
    suite: Spec
    provider: Spec
    sandbox: Spec
    engine: Spec
    agent: Spec
    model: str
    effort: Effort | None = None
    """With `agent` and `model`, the default for every arm."""
    arms: dict[str, Json | None] = Field(default_factory=dict)
    """An arm set to null is left out."""
    analysis: Json = Field(default_factory=dict)
    limits: Limits = Limits()
    repeats: int = 1
    seed: int = Field(default=0, ge=0)
    retries: int = 2
    coupled: bool = False
    reuse: Path | None = None
    """An earlier run, whose trials this one takes where an arm has the same name."""
    reuse_arms: tuple[str, ...] = ()
    """Only these arms take them. By default, all that both runs have."""
    reuse_days: float | None = Field(default=None, gt=0)
    """The greatest age of a reused trial."""
    retry_pause_s: float = Field(default=10, ge=0, le=86_400)
    """The pause after a trial's first engine or grader fault. Each later one is three times as long."""
    retry_dropped: bool = False
    """On a resume, try the dropped blocks again."""
    traces: bool = True
    """Whether each trial's requests and replies are recorded."""
    workers: int = Field(default=4, ge=1, le=1024)
    budget_usd: float | None = Field(default=None, gt=0)
    exploratory: bool = False
    """Run without regard to the experiment's lock."""
    out: Path | None = None
    overrides: tuple[str, ...] = ()
    """As they were typed."""
    conf_dirs: tuple[Path, ...] = ()
    """The user's own conf folders."""

    @model_validator(mode="after")
    def _can_reuse(self) -> Self:
        if self.reuse and self.coupled:
            raise ValueError(
                "reuse cannot go with coupled=true, since a coupled arm follows a control that runs with it. "
                "Set coupled=false, or leave out reuse."
            )
        if self.reuse and (kind := self.study.get("kind")) != "benchmark":
            raise ValueError(f"reuse is for a benchmark's trials, and the study {kind!r} has none.")
        return self

    @property
    def simulated(self) -> bool:
        return self.provider.get("kind") == "simulated"

    @property
    def command(self) -> str:
        """The command that runs this again, with `...` for a value that may be private."""
        words = [
            shareable_override(override)
            for override in self.overrides
            if override.partition("=")[0].lstrip("+~").split(".")[0] not in _OF_THE_MACHINE
        ]
        return shlex.join(["tarebench", "run", *(words or [f"+experiment={self.name}"])])

    @property
    def folder(self) -> Path:
        """The same command finds the same folder, and so resumes. Free and paid runs never share one."""
        suffix = "-simulated" if self.simulated else ""
        return (self.out or Path("runs", self.name + suffix)).expanduser()
