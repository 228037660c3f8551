"""Writing a lock, or an amendment to one."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from tarebench.core.config import Config
from tarebench.core.errors import InputError
from tarebench.core.lock import Lock, RegisteredPlan
from tarebench.core.models import validate
from tarebench.core.privacy import without_secrets
from tarebench.prereg import locks
from tarebench.prereg.git import Repository
from tarebench.prereg.registration import departures
from tarebench.store.differences import listed


class WrittenLock(NamedTuple):
    lock: Lock
    path: Path
    new: bool


def register(
    config: Config,
    plan_of: Callable[[Config, Lock | None], RegisteredPlan],
    folder: Path,
    reason: str | None = None,
    superseded_by: str | None = None,
) -> WrittenLock:
    """With no `reason`, an experiment that has a lock must still match it."""
    chain = locks.read(folder, config.name)
    last = chain[-1] if chain else None
    if reason is not None and not (last and reason.strip()):
        raise InputError(
            "--amend needs a reason." if last else f"{folder} holds no lock of {config.name} to amend."
        )
    if superseded_by and not reason:
        raise InputError("Say why the experiment is superseded, with --amend REASON.")
    plan = plan_of(config, None if reason else last)
    if config.simulated:
        raise InputError("A simulated run is never registered. Name a real provider: provider=anthropic.")
    budget = config.budget_usd or (last.budget_usd if last else None)
    changes = departures(last, config, plan) if last else []
    if last and budget != last.budget_usd:
        changes.append(f"budget_usd: was {last.budget_usd}, now {budget}")
    if last and not reason:
        if changes:
            raise InputError(
                f"{folder / last.file} registers {config.name} otherwise:{listed(changes)}\n"
                "A lock is never overwritten. To add an amendment, give --amend REASON."
            )
        return WrittenLock(last, folder / last.file, new=False)
    fields = {
        "experiment": config.name,
        "hypothesis": config.hypothesis,
        "written": datetime.now(UTC).date(),
        "amendment": len(chain),
        "reason": reason or "",
        "changes": changes,
        "amends": last.seal if last else None,
        "superseded_by": superseded_by,
        "budget_usd": budget,
        "left_open": plan.left_open,
        "terms": without_secrets(plan.fixed),
    }
    lock = validate(Lock, fields, "register").sealed()
    history = Repository.of(
        next(path for path in (folder.resolve(), *folder.resolve().parents) if path.is_dir())
    )
    if history and history.added(folder / lock.file):
        raise InputError(f"{folder / lock.file} was committed and is gone. Restore it, and amend it.")
    return WrittenLock(lock, locks.write(folder, lock), new=True)
