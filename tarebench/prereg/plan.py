"""The registered plan of a paid run: what a lock fixes of it. This needs no key, engine or extra."""

from datetime import date
from typing import Any

from tarebench.core.errors import InputError
from tarebench.core.lock import Lock, RegisteredPlan
from tarebench.core.models import Json
from tarebench.setup.base import M, PaidManifest, Setup
from tarebench.setup.earlier import without_added


def of_setup(setup: Setup[Any], lock: Lock | None = None) -> RegisteredPlan:
    """With a `lock`, what that left open is left open here too, so that the two can be compared."""
    left_open: dict[str, str] = {}
    fixed = setup.plan_settings() | {"versions": _versions(setup, lock, left_open)}
    fixed |= setup.plan_tasks(lock, left_open)
    if lock:
        fixed = _as_in_lock(fixed, lock, setup.settings_types)
    return RegisteredPlan(fixed=fixed, left_open=left_open)


def of_manifest(setup: type[Setup[M]], manifest: M, lock: Lock) -> Json:
    """The lock's plan, as the run recorded it."""
    shared, fixed = PaidManifest.model_validate(manifest), setup.recorded(manifest, lock)
    fixed["prices"] = setup.locked_prices(shared.prices, lock.terms["prices"])
    fixed["versions"] = {name: shared.versions.get(name) for name in lock.terms["versions"]}
    return _as_in_lock(fixed, lock, setup.settings_types)


def _versions(setup: Setup[Any], lock: Lock | None, left_open: dict[str, str]) -> dict[str, str]:
    found = setup.own_versions()
    missing = set()
    for part in setup.parts():
        try:
            found |= part.versions()
        except InputError:
            missing.add(part.kind)
    if missing:
        left_open["versions"] = (
            f"Not installed where the lock was written: {', '.join(sorted(missing))}. "
            "A run's manifest records the versions that it used."
        )
    if lock and "versions" in lock.left_open:
        return {name: version for name, version in found.items() if name in lock.terms["versions"]}
    return found


def _as_in_lock(plan: Json, lock: Lock, types: Json) -> Json:
    """`plan` in the lock's own form, wherever they mean the same."""
    plan = without_added(plan, lock.terms, **types)
    prices = dict(plan["prices"])
    for name, was in lock.terms["prices"].items():
        if not (now := prices.get(name)):
            continue
        # The catalogue changes with an upgrade, which is no choice of the experimenter's.
        looked_up = "origin" in was and "origin" in now
        if looked_up or _from(lock.written, now) == _from(lock.written, was):
            prices[name] = was
    return plan | {"prices": prices}


def _from(day: date, model: Json) -> Json:
    """A model's prices on `day` and after it. What it cost before then is no part of a lock."""
    by_day = {max(_since(price), str(day)): price for price in sorted(model["prices"], key=_since)}
    return model | {"origin": "", "prices": [price | {"since": since} for since, price in by_day.items()]}


def _since(price: Json) -> str:
    return str(price.get("since", ""))
