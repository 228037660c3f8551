"""Having a model write the prompts of mined tasks, through the gateway and within a budget."""

import json
import re
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from tarebench.core.config import Config
from tarebench.core.endings import Ending
from tarebench.core.errors import InputError
from tarebench.core.experiment import Limits, Trial
from tarebench.core.installed import shipped
from tarebench.core.models import Json
from tarebench.core.prices import Catalog
from tarebench.core.records import MAIN_THREAD, Call
from tarebench.core.text import count, dollars
from tarebench.gateway import Gateway, Ledger, Session
from tarebench.setup.base import PROVIDERS
from tarebench.store import Run
from tarebench.tasks.mining.commits import Candidate
from tarebench.tasks.mining.flags import Change
from tarebench.tasks.mining.history import Repository
from tarebench.tasks.mining.prompts import COMMIT_MESSAGE, Prompt, describe, from_message
from tarebench.tasks.prompt_flags import LEAKS_FIX, OMITS_NAME
from tarebench.wire import encode

FOLDER = "_prompt-writer"
"""In the suite's folder, where the underscore marks it as no task. It holds `calls.jsonl`."""

_MAX_TOKENS = 4000
_ISSUE = re.compile(r"<issue>\s*(\S.*)</issue>", re.DOTALL)


@cache
def _instructions() -> dict[str, str]:
    return dict(yaml.safe_load(shipped("agents", "prompt_writer", "prompts.yaml").read_bytes()))


class PromptWriter:
    """Keeps each commit's message."""

    def write(self, repository: Repository, candidate: Candidate) -> Prompt:
        return from_message(repository, candidate)

    def summary(self) -> str:
        return "The prompts are commit messages, and no model was called."


@contextmanager
def prompt_writer(config: Config, model: str | None, suite: Path) -> Iterator[PromptWriter]:
    """Raises InputError at once if `model` lacks a price, a key or a budget."""
    with ExitStack() as stack:
        yield PromptWriter() if model is None else _ModelWriter(config, model, Run(suite / FOLDER), stack)


class _ModelWriter(PromptWriter):
    def __init__(self, config: Config, model: str, run: Run, stack: ExitStack) -> None:
        self._catalog = Catalog.load(config.conf_dirs)
        self._model, self._effort = self._catalog.resolve(model), config.effort
        self._provider = PROVIDERS.build(config.provider, "provider")
        if not self._provider.paid:
            raise InputError(
                "The simulated provider cannot write prompts. Name no model, to keep the messages."
            )
        if config.budget_usd is None:
            raise InputError("Writing prompts needs a budget. Add budget_usd=DOLLARS; it is never exceeded.")
        self._provider.check()
        self._provider.route(self._model, self._catalog)
        self._wire = self._provider.wire(self._model, self._catalog)
        self._run, self._stack, self._budget = run, stack, config.budget_usd
        self._gateway: Gateway | None = None
        self._simulated = False
        self._written = self._unaffordable = self._unanswered = 0

    def write(self, repository: Repository, candidate: Candidate) -> Prompt:
        """The message is kept if the budget is spent or the model declines.

        Any other fault raises InputError, so that mining stops and the task gets its prompt on a resume.
        """
        change, gateway = Change.of(repository, candidate), self._start()
        trial = Trial(task=candidate.commit, arm="prompt-writer", repeat=0)
        session = Session(trial, 0, candidate.commit[:12], Limits(cost_usd=self._budget))
        turns = [self._wire.user_turn(describe(repository, candidate, change))]
        with gateway.open(session):
            try:
                prompt = self._draft(gateway, session, turns, change)
            except BaseException:
                gateway.interrupt()
                raise
        if prompt:
            self._written += 1
            return prompt
        if session.ending in (Ending.BUDGET, Ending.COST_LIMIT):
            self._unaffordable += 1
        elif session.ending and not (session.ending == Ending.REQUEST_REJECTED and self._written):
            said = (session.detail or session.ending).rstrip(".")
            raise InputError(
                f"No prompt could be written: {said}. The tasks so far are kept.\n{self.summary()}"
            )
        else:
            self._unanswered += 1
        return Prompt.checked(candidate.message, COMMIT_MESSAGE, change)

    def summary(self) -> str:
        ledger = self._ledger()
        spent = dollars(ledger.known)
        if ledger.upper > ledger.known:
            spent = f"between {spent} and {dollars(ledger.upper)}"
        said = (
            f"{self._model} wrote {count(self._written, 'prompt')}. So far this suite's prompts have cost "
            f"{spent}, of budget_usd={self._budget:g}."
        )
        for tasks, why in (
            (self._unaffordable, "the budget was too low"),
            (self._unanswered, "it wrote none"),
        ):
            said += f" {count(tasks, 'task')} kept the commit's message, because {why}." if tasks else ""
        return said

    def _draft(self, gateway: Gateway, session: Session, turns: list[Json], change: Change) -> Prompt | None:
        """A flagged draft is sent back once, and the one with fewer flags is kept."""
        if not (first := self._ask(gateway, session, turns, change)):
            return None
        prompt, reply = first
        if not prompt.flags:
            return prompt
        found = {LEAKS_FIX: change.leaks(prompt.text), OMITS_NAME: prompt.missing_names}
        faults = [_instructions()[flag].format("; ".join(found.get(flag, ()))) for flag in prompt.flags]
        complaint = self._wire.user_turn(_instructions()["revise"] + "\n".join(faults))
        second = self._ask(gateway, session, [*turns, *self._wire.returnable(reply), complaint], change)
        return second[0] if second and len(second[0].flags) <= len(prompt.flags) else prompt

    def _ask(
        self, gateway: Gateway, session: Session, turns: list[Json], change: Change
    ) -> tuple[Prompt, Json] | None:
        request = self._wire.prompt(_instructions()["system"], [], turns)
        body = encode(self._wire.with_model(request, self._model, _MAX_TOKENS, self._effort))
        with closing(HTTPConnection(urlsplit(gateway.url).netloc)) as connection:
            connection.request("POST", self._wire.path, body, self._wire.client_headers(session.token))
            response = connection.getresponse()
            answer = response.read()
        if response.status != 200:
            return None
        if self._simulated:
            raise InputError("provider.base_url is a simulator, which cannot write prompts.")
        reply = json.loads(answer)
        if self._wire.stop_reason(reply) != "end_turn" or not (
            issue := _ISSUE.search(self._wire.text(reply))
        ):
            return None
        text = issue[1].replace("\0", "").encode(errors="replace").decode()
        return Prompt.checked(text, session.served.get(MAIN_THREAD) or self._model, change), reply

    def _start(self) -> Gateway:
        """On first use, so that a search that finds nothing leaves nothing behind."""
        if not self._gateway:
            self._stack.enter_context(self._run.locked())
            self._gateway = self._stack.enter_context(Gateway(self._provider, self._catalog, self._ledger()))
        return self._gateway

    def _ledger(self) -> Ledger:
        ledger = Ledger(self._record, self._budget)
        for call in self._run.calls():
            ledger.count(call)
        return ledger

    def _record(self, call: Call) -> None:
        self._run.call_rows.append(call)
        self._simulated |= call.simulated
