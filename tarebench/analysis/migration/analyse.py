"""Rates, each variant's own verdict, and each candidate's gates. The case is the unit."""

import math
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pandas as pd

from tarebench.analysis.gates import status_of
from tarebench.analysis.migration.rules import ACTED, COMPRESSED, CONTROL, RATES, SELF, Rules, Threshold
from tarebench.analysis.migration.verdict_text import verdict
from tarebench.analysis.summary import estimate, finite
from tarebench.core.design import Check
from tarebench.core.errors import InputError, suggest
from tarebench.core.models import Json
from tarebench.core.text import count
from tarebench.stats.interval import MIN_TASKS, Interval
from tarebench.stats.paired import mean_change
from tarebench.stats.rates import wilson

_METHOD = "mean over held-out cases ± 1.96 standard errors"
_COLUMNS = [*RATES, "cost_usd"]
_FEW = 10
"""With fewer cases that differ, their standard error says little."""


def analyse_cases(
    rows: pd.DataFrame,
    rules: Rules,
    explanations: Mapping[str, str] | None = None,
    facts: Json | None = None,
    notes: Iterable[str] = (),
) -> Json:
    """The summary. `facts` says what the rows cannot: the evidence, the spend, whether more are to come."""
    explanations = explanations or {}
    rows = rows.reindex(columns=list(dict.fromkeys([*rows, *_COLUMNS, "run", "harness", "simulated"])))
    rows = rows.astype(dict.fromkeys(_COLUMNS, float))
    groups = {str(name): group for name, group in rows.groupby("variant")}
    complete = (facts or {}).get("complete", True)
    for name in (rules.incumbent, *explanations):
        if name not in groups and complete:
            raise InputError(f"The rows have no variant {name!r}. {suggest(name, groups)}")
    names = sorted(groups, key=lambda name: name != rules.incumbent)
    cases = {name: groups[name].groupby("case_id")[[*_COLUMNS, "held_out"]].mean() for name in names}
    variants = {name: _variant(groups[name], cases[name], rules) for name in names}
    candidates = {
        name: _candidate(cases[name], cases[rules.incumbent], rules, explanations.get(name, ""))
        for name in names[1:]
        if rules.incumbent in cases
    }
    for name, candidate in candidates.items():
        if reason := _void(variants[name], variants[rules.incumbent], candidate, rules):
            candidate |= {"status": "void", "void_because": reason}
    for found in (*variants.values(), *candidates.values()):
        if found["status"] == "pass" and not complete:
            found["status"] = "undecided"
    summary = {
        "schema": 1,
        "evidence": "simulated" if (rows.simulated == 1).any() else "unverified",
        "registered": False,
        "imported": True,
        "complete": True,
        "spend_usd": round(float(rows.cost_usd.sum()), 10),
        **(facts or {}),
        "rules": rules.model_dump(mode="json"),
        "cases": int(rows.case_id.nunique()),
        "held_out_cases": int(rows.case_id[rows.held_out == 1].nunique()),
        "labels": {name: label for name, label in RATES.items() if rows[name].notna().any()},
        "variants": variants,
        "candidates": candidates,
    }
    summary["warnings"] = list(_warnings(rows, summary, rules))
    return summary | {"notes": list(notes), "verdict": verdict(summary)}


def _variant(rows: pd.DataFrame, cases: pd.DataFrame, rules: Rules) -> Json:
    held = cases[cases.held_out == 1]
    floor = Check(metric="solve_rate_change", at_least=-rules.margin)
    views = {
        view: _against(held[view] - held[SELF], floor) for view in COMPRESSED if held[view].notna().any()
    }
    for view, found in views.items():
        # A view that was never cut is the full context once more, and shows nothing of the compressor.
        found["acted"] = None if held[ACTED[view]].isna().all() else bool(held[ACTED[view]].any())
        if found["acted"] is False:
            found["status"] = "undecided"
    bite = Check(metric="solve_rate_change", at_least=rules.control_margin)
    control = _against(held[CONTROL] - (1 - held[SELF]), bite)
    status = views.get(rules.metric, {}).get("status", "undecided")
    if control["status"] != "pass" and control["cases"] >= MIN_TASKS:
        status = "void"
    elif control["status"] != "pass" and status == "pass":
        status = "undecided"
    return {
        **{name: ", ".join(sorted(set(rows[name].dropna()) - {""})) for name in ("model", "effort")},
        "rows": len(rows),
        "cases": len(cases),
        "held_out_cases": len(held),
        "rates": _rates(held),
        "rates_on_all": _rates(cases),
        "cost_per_case_usd": _number(cases.cost_usd.mean()),
        "views": views,
        "control": control,
        "status": status,
    }


def _rates(cases: pd.DataFrame) -> dict[str, float | None]:
    return {name: _number(cases[name].mean()) for name in RATES if cases[name].notna().any()}


def _number(value: float) -> float | None:
    """Rounded, so that the order of the rows cannot show in the last digit."""
    return finite(round(value, 12))


def _change(differences: "pd.Series[float]") -> Json:
    known = np.asarray(differences.dropna(), dtype=np.float64)
    rounded = Interval(*(round(end, 12) for end in mean_change(known)))
    differing = int((np.abs(known) > 1e-9).sum())
    return {"cases": len(known), "differing": differing, "change": estimate(rounded, _METHOD).model_dump()}


def _against(differences: "pd.Series[float]", check: Check) -> Json:
    found = _change(differences)
    enough = found["cases"] >= MIN_TASKS
    low, high = found["change"]["low"], found["change"]["high"]
    return found | {"status": status_of(check, low, high) if enough else "undecided"}


def _candidate(own: pd.DataFrame, other: pd.DataFrame, rules: Rules, explanation: str) -> Json:
    own, other = own.align(other, join="inner", axis=0)
    held = own.held_out == 1
    differences = (own - other)[held]
    changes = {view: _change(differences[view]) for view in COMPRESSED if differences[view].notna().any()}
    quality, steady = _change(differences[rules.metric]), _change(differences[SELF])
    figures = {
        "change_lower_bound": (quality["change"]["low"], quality["cases"]),
        "self_agreement_change": (steady["change"]["value"], steady["cases"]),
        "control_ratio": _ratio(own[CONTROL][held], other[CONTROL][held]),
        "cost_ratio": _ratio(own.cost_usd, other.cost_usd),
    }
    gates = [_gate(name, check, *figures[check.metric]) for name, check in rules.gates.items()]
    gaps = differences[rules.metric]
    differing = [
        {"case": case, "incumbent": other[rules.metric][case], "candidate": own[rules.metric][case]}
        for case in gaps[gaps.abs() > 1e-9].sort_values(kind="stable").index
    ]
    explained = "pass" if explanation.strip() else "undecided"
    gates.append({"name": "mechanism", "metric": "explanation", "value": len(differing), "status": explained})
    statuses = {gate["status"] for gate in gates}
    return {
        "paired_cases": quality["cases"],
        "changes": changes,
        "gates": gates,
        "differing": [{k: v if k == "case" else _number(v) for k, v in row.items()} for row in differing],
        "explanation": explanation.strip(),
        "status": "fail" if "fail" in statuses else "undecided" if "undecided" in statuses else "pass",
    }


def _void(own: Json, incumbent: Json, candidate: Json, rules: Rules) -> str | None:
    """Why the gates cannot speak. Two graders that see nothing agree perfectly."""
    if incumbent["status"] == "void":
        return "the incumbent's control does not bite"
    if incumbent["views"].get(rules.metric, {}).get("acted") is False:
        return "the compressor changed no held-out case"
    if incumbent["rates"].get(rules.metric, 1) <= rules.margin:
        return "the incumbent keeps too few decisions for any loss to show"
    if own["status"] == "void" and candidate["status"] != "fail":
        return "its control does not bite"
    return None


def _ratio(own: "pd.Series[float]", other: "pd.Series[float]") -> tuple[float | None, int]:
    both = own.notna() & other.notna()
    total = float(other[both].sum())
    return _number(float(own[both].sum()) / total) if total else None, int(both.sum())


def _gate(name: str, check: Threshold, value: float | None, cases: int) -> Json:
    status = status_of(check, value, value) if cases >= MIN_TASKS else "undecided"
    return {"name": name, **check.model_dump(exclude={"bound"}), "value": value, "status": status}


def _warnings(rows: pd.DataFrame, summary: Json, rules: Rules) -> Iterator[str]:
    held = rows[rows.held_out == 1]
    if len(held) and held[rules.metric].isna().all():
        yield f"The rows hold no {rules.metric}, on which the verdict rests. Choose a view with --metric."
    if len(versions := sorted(set("+".join(rows.harness.dropna().unique()).split("+")) - {""})) > 1:
        yield f"The rows mix versions of the harness: {', '.join(versions)}."
    runs = held[held.run.notna() & (held.run != "")].groupby("run").case_id.nunique()
    if (runs > 1).any():
        yield (
            f"The {runs.sum():,} held-out cases come from {count(len(runs), 'recorded run')}. "
            "Cases of one run may be alike, which makes the intervals too narrow."
        )
    if 0 < (unpriced := int(rows.cost_usd.isna().sum())) < len(rows):
        yield f"The cost of {count(unpriced, 'row')} is unknown, and is in no mean."
    for name, variant in summary["variants"].items():
        if (decided := variant["rates"].get("decided", 1)) < 1:
            yield f"{name} left a view undecided in {1 - decided:.1%} of its rows, which counts against it."
    for name, candidate in summary["candidates"].items():
        if 0 < (paired := candidate["paired_cases"]) < summary["held_out_cases"]:
            yield f"{name} is paired on only {paired:,} of {summary['held_out_cases']:,} held-out cases."
    found = [(name, each["changes"]) for name, each in summary["candidates"].items()]
    for name, views in found or [(name, each["views"]) for name, each in summary["variants"].items()]:
        view = views.get(rules.metric)
        if not view or view["cases"] < MIN_TASKS or view["change"]["low"] < -rules.margin:
            continue
        unseen = wilson(math.ceil(max(0, -view["change"]["value"]) * view["cases"]), view["cases"]).high
        if view["differing"] < _FEW and unseen > rules.margin:
            yield (
                f"{name} differs on {view['differing']} of {view['cases']:,} held-out cases, too few for its "
                f"interval to be trusted. A loss in up to {unseen:.0%} of cases would fit these rows."
            )
