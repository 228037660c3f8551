"""How a trial can end. The set is closed, so that no ending is scored by accident."""

import re
from enum import StrEnum


class Ending(StrEnum):
    """The reason that an attempt at a trial ended."""

    # What the arm did: graded and charged.
    FINISHED = "finished"
    STEP_LIMIT = "step_limit"
    TIME_LIMIT = "time_limit"
    COST_LIMIT = "cost_limit"
    CONTEXT_LIMIT = "context_limit"
    REFUSAL = "refusal"
    AGENT_CRASH = "agent_crash"
    TOOL_CRASH = "tool_crash"
    EMPTY_PATCH = "empty_patch"
    PATCH_FAILED = "patch_failed"
    TESTS_TIMEOUT = "tests_timeout"
    # What the world did: tried again. Those of the provider count in the as-billed analysis.
    PROVIDER_OUTAGE = "provider_outage"
    ENGINE_FAULT = "engine_fault"
    GRADER_FAULT = "grader_fault"
    REQUEST_REJECTED = "request_rejected"
    USAGE_LIMIT = "usage_limit"
    PROVIDER_REJECTED = "provider_rejected"
    BUDGET = "budget"
    INTERRUPTED = "interrupted"

    @property
    def is_fault(self) -> bool:
        return self in _RETRIED or self.stops_run

    @property
    def stops_run(self) -> bool:
        """Whether trying again is pointless until the user has done something."""
        return self in _STOPS


_RETRIED = {Ending.PROVIDER_OUTAGE, Ending.ENGINE_FAULT, Ending.GRADER_FAULT, Ending.REQUEST_REJECTED}
_STOPS = {Ending.USAGE_LIMIT, Ending.PROVIDER_REJECTED, Ending.BUDGET, Ending.INTERRUPTED}
_PROVIDER_OR_TOOL = re.compile(
    r"^(unknown)?(api|provider|upstream|proxy|tool).*(error|outage|failure|crash|timeout)$"
    r"|ratelimit|overloaded|^requestrejected$|^internalservererror$|^serviceunavailable"
)
_NOBODYS = re.compile(r"usagelimit|auth|key|grad|verif|judge|scor")


def blames_arm(ending: str) -> bool:
    """Whether an ending or a status names the provider or the tool, as `api_error` or `RateLimitError` do."""
    letters = re.sub(r"[^a-z]", "", ending[:100].lower())
    return bool(_PROVIDER_OR_TOOL.search(letters)) and not _NOBODYS.search(letters)
