"""A model that follows a script, behind a ledger and the provider's rules for the cache and for thinking."""

import threading

from tarebench.providers.simulator import rules
from tarebench.providers.simulator.cache import Invalid, PromptCache, positions
from tests.support.upstream import call, error, message, usage

FIX = "echo 'LIMIT = 3' >limits.py"
LONG = "seq 3000"


class ScriptedModel:
    """An `answer` for `Upstream`. The word after `script:` in a conversation's opening names its steps.

    A step is a command, a tool with its input, or a reply. Each call moves the cache's clock by `tick`.
    """

    def __init__(self, *steps, tick=0, **scripts):
        self.scripts, self.tick = {"": steps, **scripts}, tick
        self.now = 0
        self._cache, self._lock = PromptCache(), threading.Lock()

    def __call__(self, request):
        try:
            rules._check_thinking(request)
        except Invalid as refused:
            return error(400, "invalid_request_error", str(refused))
        opening = str(request["messages"][0]["content"])
        name = next((name for name in self.scripts if name and f"script:{name}" in opening), "")
        done = sum(turn["role"] == "assistant" for turn in request["messages"])
        step = self.scripts[name][done] if done < len(self.scripts[name]) else None
        if isinstance(step, dict):
            return step
        tool, given = ("bash", {"command": step}) if isinstance(step, str) else step or (None, None)
        content = [call(tool, f"{name}{done}", **given) if tool else {"type": "text", "text": "Done."}]
        content.insert(0, {"type": "thinking", "thinking": "Hm.", "signature": rules.sign(request)})
        with self._lock:
            self.now += self.tick
            read = self._cache.read(prompt := positions(request), 0, self.now)
            self._cache.write(prompt, 0, self.now)
        output = min(40, request["max_tokens"])
        counts = usage(read.input, output, read.cache_read, read.cache_write_5m, read.cache_write_1h)
        return message(*content, usage=counts)


def cost(result, arm):
    """Of the arm's graded attempt."""
    attempt = result.by_arm[arm].attempt
    return sum(
        each.known_usd for each in result.calls_of(arm) if each.attempt == attempt and not each.warming
    )


def state(result, arm):
    coupling = result.by_arm[arm].coupling
    return coupling.status, coupling.reason or coupling.shared_calls
