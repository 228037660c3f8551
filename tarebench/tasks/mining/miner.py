"""From candidates to stored tasks: the newest first, one at a time, with nothing judged twice."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from tarebench.core.clock import monotonic
from tarebench.core.recipe import Environment
from tarebench.core.task import Task
from tarebench.core.text import count
from tarebench.sandbox.runners import Runner
from tarebench.tasks.mined import MinedSuite, MinedTask, NamedTests
from tarebench.tasks.mining import commits
from tarebench.tasks.mining.commits import Candidate, Search, find_candidates
from tarebench.tasks.mining.environments import Environments, NoEnvironment
from tarebench.tasks.mining.history import Repository
from tarebench.tasks.mining.journal import Entry, Journal, Reason, Rejected
from tarebench.tasks.mining.prompts import Prompt
from tarebench.tasks.mining.related import related_tests
from tarebench.tasks.mining.validate import Runs, Validator


@dataclass(frozen=True)
class _Attempt:
    """A candidate in one environment."""

    environment: Environment
    spec: MinedTask
    runs: Runs


@dataclass
class Miner:
    repository: Repository
    suite: MinedSuite
    journal: Journal
    environments: Environments
    validator: Validator
    write_prompt: Callable[[Repository, Candidate], Prompt]
    prove: Callable[[Task], None]
    """Raises Rejected if an agent's shell cannot run the tests. Asked once for an environment and runner."""
    settings: str
    """A hash of what can change a run of the tests. A commit rejected under others is tried again."""
    retry: bool = False
    kept: int = 0
    """How many tasks the suite has among the commits that are passed so far."""
    _proved: set[tuple[str | None, Runner]] = field(default_factory=set)

    def mine(self, search: Search, limit: int) -> Iterator[Entry]:
        """Judge commits until the suite has the newest `limit` tasks, and yield each new judgement.

        So one rule resumes a run and adds new commits. Older tasks stay, and one that was deleted stays out.
        """
        specs = self.suite.specs().values()
        stored = {spec.commit for spec in specs}
        known = stored | {commit for commit, entry in self.journal.entries.items() if entry.task}
        history = (entry.commit for entry in self.repository.log(self.repository.resolve(search.revision)))
        for candidate in find_candidates(self.repository, search, known):
            for commit in iter(history.__next__, candidate.commit):
                self.kept += commit in stored
            if self.kept >= limit:
                return
            was = self.journal.entries.get(candidate.commit)
            # If nothing could be built yet, the cause is likelier this machine than the commit.
            again = self.retry or (was and was.reason == Reason.ENVIRONMENT and not stored)
            if was and was.settings == self.settings and not again:
                continue
            entry, log = self._judge(candidate)
            self.journal.record(entry, log)
            self.kept += bool(entry.task)
            if entry != was or entry.settings:
                yield entry

    def _judge(self, candidate: Candidate) -> tuple[Entry, str]:
        entry = Entry(commit=candidate.commit, date=str(candidate.day), subject=candidate.subject[:200])
        if rejection := candidate.rejection:
            return entry.model_copy(update={"reason": str(rejection.reason), "detail": rejection.detail}), ""
        start, log = monotonic(), ""
        try:
            name, detail = self._make_task(candidate)
            found = {"task": name, "detail": detail}
        except NoEnvironment as error:
            found, log = {"reason": str(Reason.ENVIRONMENT), "detail": error.reason}, str(error)
        except Rejected as error:
            found, log = {"reason": str(error.reason), "detail": error.detail}, error.log
        run = {"seconds": round(monotonic() - start, 1), "settings": self.settings}
        return entry.model_copy(update=found | run), log

    def _make_task(self, candidate: Candidate) -> tuple[str, str]:
        name, attempt = _name(candidate), self._best_attempt(candidate)
        attempt.runs.check()
        self.environments.worked(attempt.environment)
        fix = self.suite.reference(attempt.spec)
        runs = self.validator.rerun(attempt.runs, self.suite.task(name, attempt.spec), fix)
        runs.check()
        if (shell := (attempt.spec.environment, attempt.spec.runner)) not in self._proved:
            self.prove(self.suite.task(name, attempt.spec, runs.required))
            self._proved.add(shell)
        prompt = self.write_prompt(self.repository, candidate)
        written = {"prompt": prompt.text, "prompt_by": prompt.author, "prompt_flags": prompt.flags}
        self.suite.write(name, attempt.spec.model_copy(update=written), runs.required)
        return name, _describe(runs.required, len(runs.flaky))

    def _best_attempt(self, candidate: Candidate) -> _Attempt:
        """An environment that is built already is tried first, and the commit's own only if need be."""
        spec, attempts = self._draft(candidate), list[_Attempt]()
        fix = self.suite.reference(spec)
        try:
            for environment in self.environments.candidates(candidate.commit, spec.runner):
                spec = spec.model_copy(update={"environment": self.suite.add_environment(environment)})
                runs = self.validator.first(self.suite.task(_name(candidate), spec), fix)
                attempts.append(_Attempt(environment, spec, runs))
                if not runs.doubts_environment:
                    break
        except NoEnvironment:
            if not any(each.runs.required.fail_to_pass for each in attempts):
                raise
        useful = [each for each in attempts if each.runs.required.fail_to_pass]
        return min(useful, key=lambda each: len(each.runs.failing), default=attempts[-1])

    def _draft(self, candidate: Candidate) -> MinedTask:
        runner = self.environments.runner(candidate.commit, candidate.paths("test"))
        git_dir, trees = self.repository.git_dir, self.suite.trees
        base, fixed = trees.add(git_dir, candidate.parent), trees.add(git_dir, candidate.commit)
        for name, spec in self.suite.specs().items():
            # A rebase or a squash gives the same change a new commit.
            if (spec.base_tree, spec.fixed_tree) == (base, fixed):
                raise Rejected(commits.Reason.REPEATED, f"as {name}")
        tests = [file.path for file in candidate.files if file.kind == "test"]
        return MinedTask(
            prompt=candidate.message or candidate.commit,
            commit=candidate.commit,
            date=str(candidate.day),
            base_tree=base,
            fixed_tree=fixed,
            hidden=(*tests, *related_tests(candidate, trees.files(fixed), runner)),
            runner=runner,
        )


def _name(candidate: Candidate) -> str:
    """Without the subject's words, since a task's name is published with its rows."""
    return f"{candidate.day}-{candidate.commit[:10]}"


def _describe(tests: NamedTests, flaky: int) -> str:
    text = f"{count(len(tests.fail_to_pass), 'test')} to fix, {len(tests.pass_to_pass):,} to keep passing"
    return text + (f", {flaky:,} flaky left out" if flaky else "")
