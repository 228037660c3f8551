"""From candidates to stored tasks: the newest first, with nothing judged twice.

The tests of the next few candidates run ahead, in the environment at hand. Candidates are judged, and new
environments built, in order, so that commits share as many as they would one at a time.
"""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property

from tarebench.core.clock import monotonic
from tarebench.core.recipe import Environment
from tarebench.core.task import Task
from tarebench.core.text import count
from tarebench.sandbox.installing import NoEnvironment
from tarebench.sandbox.runners import Runner
from tarebench.sandbox.trees import Unreadable
from tarebench.tasks.mined import MinedSuite, MinedTask
from tarebench.tasks.mining import commits
from tarebench.tasks.mining.commits import Candidate, Search, find_candidates
from tarebench.tasks.mining.environments import Environments
from tarebench.tasks.mining.history import Repository
from tarebench.tasks.mining.journal import Entry, Journal, Reason, Rejected
from tarebench.tasks.mining.prompts import WritePrompt
from tarebench.tasks.mining.related import related_tests
from tarebench.tasks.mining.validate import Runs, Validator

# More candidates wait than run, so that one whose tests hang does not leave the workers idle.
_QUEUED = 3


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
    write_prompt: WritePrompt
    prove: Callable[[Task], None]
    """Raises Rejected if an agent's shell cannot run the tests. Asked once for an environment and runner."""
    settings: str
    """A hash of what can change a run of the tests. A commit rejected under others is tried again."""
    retry: bool = False
    ahead: int = 1
    """How many candidates may be run at once."""
    kept: int = 0
    """How many tasks the suite has among the commits that are passed so far."""
    _worked: bool = False
    _proved: set[tuple[str | None, Runner]] = field(default_factory=set)

    def mine(self, search: Search, limit: int) -> Iterator[Entry]:
        """Judge commits until the suite has the newest `limit` tasks, and yield each new judgement.

        So one rule resumes a run and adds new commits. Older tasks stay, and one that was deleted stays out.
        """
        pool, waiting = ThreadPoolExecutor(self.ahead), deque[tuple[Candidate, Future[_Attempt] | None]]()
        try:
            for passed, candidate in self._unjudged(search):
                while waiting and passed:
                    yield from self._judge(*waiting.popleft())
                self.kept += passed
                while waiting and sum(bool(each) for _, each in waiting) >= self._room(limit):
                    yield from self._judge(*waiting.popleft())
                if self.kept >= limit:
                    return
                waiting.append((candidate, None if candidate.rejection else self._start(candidate, pool)))
            while waiting:
                yield from self._judge(*waiting.popleft())
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _room(self, limit: int) -> int:
        """Until an environment has worked, each candidate would build its own."""
        return min(_QUEUED * self.ahead if self._worked or self._by_trees else 1, limit - self.kept)

    def _unjudged(self, search: Search) -> Iterator[tuple[int, Candidate]]:
        """Each with the number of the suite's tasks that lie between it and the one before."""
        stored, passed = {spec.commit for spec in self.suite.specs().values()}, 0
        known = stored | {commit for commit, entry in self.journal.entries.items() if entry.task}
        history = (entry.commit for entry in self.repository.log(self.repository.resolve(search.revision)))
        for candidate in find_candidates(self.repository, search, known):
            passed += sum(commit in stored for commit in iter(history.__next__, candidate.commit))
            was = self.journal.entries.get(candidate.commit)
            # If nothing could be built yet, the cause is likelier this machine than the commit.
            again = self.retry or (was and was.reason == Reason.ENVIRONMENT and not stored)
            if again or not was or was.settings != self.settings:
                yield passed, candidate
                passed = 0

    def _start(self, candidate: Candidate, pool: ThreadPoolExecutor) -> Future[_Attempt]:
        try:
            spec = self._draft(candidate)
            environment = next(self.environments.candidates(candidate.commit, spec.runner))
        except (NoEnvironment, Rejected) as error:
            failed = Future[_Attempt]()
            failed.set_exception(error)
            return failed
        return pool.submit(self._attempt, spec, environment)

    def _judge(self, candidate: Candidate, started: Future[_Attempt] | None) -> Iterator[Entry]:
        entry = Entry(commit=candidate.commit, date=str(candidate.day), subject=candidate.subject[:200])
        start, log = monotonic(), ""
        try:
            if not started:
                assert candidate.rejection
                raise Rejected(*candidate.rejection)
            found = self._keep(candidate, self._best(started.result()))
        except NoEnvironment as error:
            found, log = {"reason": str(Reason.ENVIRONMENT), "detail": error.reason}, str(error)
        except Rejected as error:
            found, log = {"reason": str(error.reason), "detail": error.detail}, error.log
        run = {"seconds": round(monotonic() - start, 1), "settings": self.settings} if started else {}
        entry = entry.model_copy(update=found | run)
        if started or entry != self.journal.entries.get(entry.commit):
            self.journal.record(entry, log)
            self.kept += bool(entry.task)
            yield entry

    def _attempt(self, spec: MinedTask, environment: Environment) -> _Attempt:
        spec = spec.model_copy(update={"environment": self.suite.add_environment(environment)})
        task, fix = self.suite.task(_name(spec), spec), self.suite.reference(spec)
        return _Attempt(environment, spec, self.validator.run(task, fix))

    def _best(self, first: _Attempt) -> _Attempt:
        """Further environments are tried, and built, only while the tests fail in those so far."""
        attempts, others = [first], self.environments.candidates(first.spec.commit, first.spec.runner)
        try:
            while attempts[-1].runs.doubts_environment and (environment := next(others, None)):
                if environment.recipe.name != first.environment.recipe.name:
                    attempts.append(self._attempt(first.spec, environment))
        except NoEnvironment:
            if not any(each.runs.required.fail_to_pass for each in attempts):
                raise
        useful = [each for each in attempts if each.runs.required.fail_to_pass]
        best = min(useful, key=lambda each: len(each.runs.failing), default=attempts[-1])
        if useful or not best.runs.doubts_environment:
            self.environments.worked(best.environment)
            self._worked = True
        return best

    def _keep(self, candidate: Candidate, attempt: _Attempt) -> dict[str, str]:
        spec, runs, name = attempt.spec, attempt.runs, _name(attempt.spec)
        runs.check()
        if (spec.environment, spec.runner) not in self._proved:
            self.prove(self.suite.task(name, spec, runs.required))
            self._proved.add((spec.environment, spec.runner))
        prompt, tests = self.write_prompt(self.repository, candidate), runs.required
        self.suite.write(name, prompt.given_to(spec), tests)
        detail = (
            f"{count(len(tests.fail_to_pass), 'test')} to fix, {len(tests.pass_to_pass):,} to keep passing"
        )
        return {"task": name, "detail": detail + (f", {len(runs.flaky):,} flaky left out" * bool(runs.flaky))}

    def _draft(self, candidate: Candidate) -> MinedTask:
        runner = self.environments.runner(candidate.commit, candidate.paths("test"))
        if not runner.select(candidate.paths("test")):
            raise Rejected(Reason.NO_TESTS, f"{runner.name} runs none of its test files")
        git_dir, trees = self.repository.git_dir, self.suite.trees
        try:
            base, fixed = trees.add(git_dir, candidate.parent), trees.add(git_dir, candidate.commit)
        except Unreadable as error:
            raise Rejected(commits.Reason.UNREADABLE, "mine a full clone", str(error)) from None
        # A rebase or a squash gives the same change a new commit.
        if same := self._by_trees.get((base, fixed)):
            raise Rejected(commits.Reason.REPEATED, f"as {same}")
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

    @cached_property
    def _by_trees(self) -> dict[tuple[str, str], str]:
        return {(spec.base_tree, spec.fixed_tree): name for name, spec in self.suite.specs().items()}


def _name(spec: MinedTask) -> str:
    """Without the subject's words, since a task's name is published with its rows."""
    return f"{spec.date}-{spec.commit[:10]}"
