"""What a plan takes as given. Each field is an option of `tarebench plan`."""

from pathlib import Path

from pydantic import Field

from tarebench.core.models import Frozen


class Assumptions(Frozen):
    """A field that is set overrules the pilot, and the pilot overrules a default.

    The defaults here are those of a short loop. conf/workloads.yaml has those of other agents and tasks.
    """

    pilot: Path | None = Field(None, description="a run's folder or a file of rows, for costs and noise")
    pilot_model: str = Field("", description="the model that a file's rows ran on, to reprice them")
    trajectories: Path | None = Field(None, description="recorded runs, to estimate what coupled=true saves")
    saving: float = Field(0.2, ge=0, le=0.95, description="the true fall in cost per solved task")
    change: float = Field(0.0, gt=-1, lt=1, description="the true change in solve rate")
    power: float = Field(0.8, ge=0.5, le=0.99, description="the chance of a verdict to plan for")
    solve_rate: float = Field(0.7, gt=0, le=1, description="the control's solve rate")
    consistency: float = Field(0.8, gt=0, lt=1, description="the correlation of two grades of one task")
    task_sd: float = Field(0.7, ge=0, le=3, description="the sd of log cost between tasks")
    interaction_sd: float = Field(0.2, ge=0, le=3, description="the same, of a task's response to an arm")
    run_sd: float = Field(0.2, ge=0, le=3, description="the same, between runs of one task and arm")
    turns: int = Field(8, ge=1, le=10_000, description="model calls in a trial")
    prompt_tokens: int = Field(2000, ge=0, le=10**7, description="tokens in the first request")
    output_tokens: int = Field(250, ge=0, le=10**7, description="tokens that the model writes in a turn")
    tool_tokens: int = Field(700, ge=0, le=10**7, description="tokens that tools return in a turn")
