"""The part of `verify` that checks locks: each is intact, and came before the runs that claim it."""

import json
from datetime import datetime
from pathlib import Path

from pydantic import ConfigDict

from tarebench.core.lock import Lock, Registration
from tarebench.core.models import Stored, validate
from tarebench.core.privacy import scrub
from tarebench.core.text import dollars
from tarebench.prereg import locks
from tarebench.prereg.git import Repository
from tarebench.publish.checkin import study_of
from tarebench.publish.compare import mismatches
from tarebench.publish.findings import Findings
from tarebench.publish.results import PublishedResult


class _Claim(Stored):
    """What the manifest of any registered run holds."""

    model_config = ConfigDict(extra="ignore")

    registration: Registration
    created_at: datetime


def check_locks(root: Path, folder: Path, results: list[PublishedResult], found: Findings) -> None:
    history = _history(root, found)
    chains: dict[str, list[Lock]] = {}
    for name in locks.experiments(folder):
        with found.reading():
            chains[name] = locks.read(folder, name)
            found.checked["lock"] += len(chains[name])
    if history:
        for path in history.removed(folder):
            if path.suffix == ".yaml":
                found.fail(path, "it was committed and is gone. Restore it; an amendment can supersede it")
        for path in sorted(folder.glob("*.yaml")):
            if not (first := history.added(path)):
                found.notes.append(f"{path} is not committed, so no run can yet be registered under it.")
            elif not history.holds(first.id, path):
                found.fail(path, f"it is not the lock that was first committed, in {first.id[:12]}")
    for result in results:
        with found.reading(result.path):
            if result.registered:
                _check_claim(result, folder, chains.get(result.publication.experiment, []), history, found)


def check_kept(results: Path, found: Findings) -> None:
    """Hashes and summaries can be rewritten to fit, so git alone shows that a registered run was changed."""
    if not (history := Repository.of(results)):
        return
    files = history.ever(results)
    for manifest in (path for path in files if path.name == "manifest.json"):
        first = history.added(manifest)
        if not (first and _claims(history.text(first.id, manifest))):
            continue
        advice = "Restore it; a later run can supersede it"
        if not manifest.exists():
            found.fail(manifest.parent, f"this registered run was committed and is gone. {advice}")
            continue
        for path in files:
            fixed = path == manifest or (path.parent == manifest.parent and path.suffix == ".jsonl")
            if fixed and not history.holds(first.id, path):
                found.fail(path, f"it is not the file that was first committed, in {first.id[:12]}. {advice}")


def _claims(manifest: str) -> bool:
    try:
        return bool(json.loads(manifest)["registration"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return False


def _history(root: Path, found: Findings) -> Repository | None:
    history, unchecked = Repository.of(root), "The order of locks and runs was not checked"
    if not history or not history.added(root):
        found.notes.append(f"{unchecked}: this copy is outside git. Verify a clone to check it.")
    elif history.shallow:
        found.notes.append(f"{unchecked}: this clone is shallow. Run `git fetch --unshallow` to check it.")
    else:
        return history
    return None


def _check_claim(
    result: PublishedResult, folder: Path, chain: list[Lock], history: Repository | None, found: Findings
) -> None:
    place = result.path / "manifest.json"
    claim = validate(_Claim, result.manifest, str(place))
    path = folder / claim.registration.file
    lock = next((lock for lock in chain if lock.seal == claim.registration.seal), None)
    if not lock:
        found.fail(place, f"the run was registered under {path}, which is missing or has changed")
        return
    recorded = study_of(result.path).recorded_terms(result.path, lock)
    fixed = {name: lock.terms.get(name) for name in recorded}
    # A resumed run may have taken its retries from an amendment.
    retries = recorded.get("exclusions", {}).get("retries")
    if retries is not None and retries in [each.retries for each in chain[lock.amendment :]]:
        fixed["exclusions"] = lock.terms["exclusions"] | {"retries": retries}
    found.fail_all(path, mismatches(scrub(fixed), scrub(recorded), f"{place} has"))
    experiment = result.manifest.get("experiment")
    stated = (experiment if isinstance(experiment, dict) else result.manifest).get("hypothesis")
    found.fail_all(path, mismatches(lock.hypothesis, stated, f"{place} has", "hypothesis"))
    budgets = [each.budget_usd or float("inf") for each in chain[lock.amendment :]]
    if (spend := result.summary.get("spend_usd") or 0) > max(budgets):
        found.fail(
            place, f"the run spent {dollars(spend)}, and {path} allows {dollars(max(budgets), exact=True)}"
        )
    if not history:
        return
    locked, published = history.added(path), history.added(place)
    if not locked:
        found.fail(path, f"{result.name} is registered under it, but it was never committed")
    elif locked.written > claim.created_at:
        began = f"{claim.created_at:%Y-%m-%d %H:%M:%S}"
        found.fail(path, f"it was committed at {locked.written:%Y-%m-%d %H:%M:%S}, after the run's {began}")
    elif published and not history.precedes(locked, published):
        found.fail(path, f"its commit does not come before the one that added {result.name}")
    else:
        found.checked["registered run"] += 1
