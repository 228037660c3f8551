"""The check that a run is registered: its lock is committed, and the run matches it."""

import logging
from collections.abc import Callable
from pathlib import Path

from tarebench.core.config import Config
from tarebench.core.errors import InputError
from tarebench.core.installed import shipped
from tarebench.core.lock import Lock, RegisteredPlan, Registration
from tarebench.core.models import Json
from tarebench.core.privacy import without_secrets
from tarebench.prereg import locks
from tarebench.prereg.git import Repository
from tarebench.store.differences import differences, listed

log = logging.getLogger(__name__)

_EXPLORE = "To run it unregistered, add exploratory=true. Its results are then labelled exploratory."
_AMEND = "give the same settings to `tarebench register` with --amend REASON, and commit the amendment"


def departures(lock: Lock, config: Config, plan: RegisteredPlan) -> list[str]:
    was = {"hypothesis": lock.hypothesis, **lock.terms}
    now = {"hypothesis": config.hypothesis, **without_secrets(plan.fixed)}
    # A line for each task would bury the other differences.
    if len(was.get("tasks", ())) != len(now.get("tasks", ())):
        was["tasks"], now["tasks"] = len(was.get("tasks", ())), len(now.get("tasks", ()))
    return list(differences(was, now))


def locked_settings(config: Config) -> Json | None:
    """The plan of the lock that a new run must match, if there is one."""
    found = None if config.simulated or config.exploratory else _find(config)
    return found[1][-1].terms if found and not _came_outside_git(found[0]) else None


def begin(config: Config, plan: Callable[[Lock], RegisteredPlan]) -> Registration | None:
    """What a new run's manifest records. A paid run that departs from its lock is refused."""
    if config.simulated or config.exploratory:
        return None
    if not (found := _find(config)):
        log.info("%s has no lock, so this run is exploratory. See `tarebench register`.", config.name)
        return None
    folder, chain = found
    lock = chain[-1]
    if _came_outside_git(folder):
        log.info(
            "The lock of %s came outside git, so nothing shows when it was committed, and this run is "
            "exploratory. To register it, run in a clone, or use `tarebench register` in your repository.",
            config.name,
        )
        return None
    if lock.superseded_by:
        raise InputError(f"{config.name} is superseded by {lock.superseded_by}: {lock.reason}\n{_EXPLORE}")
    if changed := departures(lock, config, plan(lock)) + _overspend(lock, config):
        raise InputError(
            f"This run differs from its lock, {folder / lock.file}:{listed(changed)}\n"
            f"{_EXPLORE}\nTo change the registration, {_AMEND}."
        )
    return Registration(file=lock.file, seal=lock.seal, commit=_committed(folder, chain), design=lock.design)


def resume(config: Config, was: Registration | None) -> Registration | None:
    """A run that began exploratory stays so. An amendment may change a registered budget or retries."""
    if was is None:
        return None
    if config.exploratory:
        log.info("This run began registered. With exploratory=true it is exploratory from now on.")
        return None
    found = _find(config)
    if not found or was.seal not in [lock.seal for lock in found[1]]:
        raise InputError(
            f"This run was registered under conf/prereg/{was.file}, which is missing or replaced. "
            "Restore it, or resume from the folder in which the run began."
        )
    folder, chain = found
    own = next(lock for lock in chain if lock.seal == was.seal)
    if changed := _overspend(chain[-1], config) + _unregistered_retries(chain[own.amendment :], config):
        raise InputError(
            f"This run differs from its lock, {folder / chain[-1].file}:{listed(changed)}\n"
            f"To keep it registered, {_AMEND}.\nWith exploratory=true it loses its registration for good."
        )
    _committed(folder, chain)
    return was


def _find(config: Config) -> tuple[Path, list[Lock]] | None:
    """The user's own lock stands in for a shipped one."""
    for conf in (*config.conf_dirs, Path("conf").resolve(), shipped("conf")):
        if chain := locks.read(conf / "prereg", config.name):
            return conf / "prereg", chain
    return None


def _came_outside_git(folder: Path) -> bool:
    if folder != shipped("conf", "prereg"):
        return False
    history = Repository.of(folder)
    return not (history and history.root == shipped())


def _unregistered_retries(since: list[Lock], config: Config) -> list[str]:
    """A run may keep its own lock's retries, or take those of an amendment."""
    allowed = [lock.retries for lock in since]
    if None in allowed or config.retries in allowed:
        return []
    return [f"retries: was {allowed[-1]}, now {config.retries}"]


def _overspend(lock: Lock, config: Config) -> list[str]:
    if lock.budget_usd and config.budget_usd and config.budget_usd > lock.budget_usd:
        return [f"budget_usd: at most {lock.budget_usd:g}, now {config.budget_usd:g}"]
    return []


def _committed(folder: Path, chain: list[Lock]) -> str:
    """The commit that is checked out, if it holds every lock as that was first committed."""
    if not (history := Repository.of(folder)):
        raise InputError(
            f"{folder} is not in a git repository, so nothing shows that the lock came before the run. "
            f"Run `git init`, and commit it.\n{_EXPLORE}"
        )
    for path in (folder / lock.file for lock in chain):
        first = history.added(path)
        if first and not history.holds(first.id, path):
            raise InputError(
                f"{path} is not the lock that was first committed, in {first.id[:12]}. Restore that one, "
                f"and record the change with `tarebench register --amend REASON`.\n{_EXPLORE}"
            )
        if not history.holds("HEAD", path):
            raise InputError(f"{path} is not committed. Commit it before the run begins.\n{_EXPLORE}")
    for path in history.removed(folder):
        if path.name.startswith(f"{chain[0].experiment}.amendment-"):
            raise InputError(f"{path} was committed and is gone. Restore it.\n{_EXPLORE}")
    if history.shallow:
        log.info("This clone is shallow, so earlier forms of the lock are unseen: git fetch --unshallow")
    return history.head
