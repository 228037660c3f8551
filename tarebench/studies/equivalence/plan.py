"""What a run would cost, and how often it would pass if nothing were lost."""

from datetime import UTC, datetime

from tarebench.core.errors import InputError
from tarebench.core.models import Json
from tarebench.core.prices import Usage
from tarebench.core.text import count, dollars
from tarebench.planning.assumptions import Assumptions
from tarebench.report.document import Document, Section
from tarebench.stats.interval import MIN_TASKS
from tarebench.stats.paired import cases_to_clear, chance_to_clear
from tarebench.studies.base import Report
from tarebench.studies.equivalence import views
from tarebench.studies.equivalence.setup import EquivalenceSetup
from tarebench.wire import encode

CONTEXT_TOKENS = 5000
"""Rounded up from the contexts of τ-bench's gpt-4o-airline.json, at three bytes a token."""
PAIRED_SD = 0.33
"""Of a case's paired change, from the same rows: `v3` against `baseline`."""
_CONTROL_TOKENS = 600
_USED = {"prompt_tokens", "output_tokens", "change", "power", "saving"}
"""`saving` is let through, though here it follows from the prices."""


def plan(setup: EquivalenceSetup, assumed: Assumptions) -> Report:
    if unused := assumed.model_fields_set - _USED:
        raise InputError(f"--{min(unused).replace('_', '-')} does not apply to a study of decisions.")
    design, suite = setup.design, setup.suite
    cases, held_out, tokens = suite.limit, suite.held_out_of(suite.limit), CONTEXT_TOKENS
    if suite.path:
        drawn = setup.tasks
        cases, held_out = len(drawn), sum(case.held_out for case in drawn)
        tokens = sum(len(encode(views.request(case, "full", 0))) for case in drawn) // (3 * cases)
    tokens = assumed.prompt_tokens if "prompt_tokens" in assumed.model_fields_set else tokens
    try:
        asked = views.asked_views(design.compressor)
    except ImportError:
        asked = list(views.VIEWS)
    rows, today = cases * design.repeats, datetime.now(UTC).date()
    # A view with recovery is taken to look something up in half of the cases.
    calls = len(asked) - 1 + sum(views.VIEWS[name].expand for name in asked) / 2
    usages = [(calls, tokens), (1, _CONTROL_TOKENS)]
    costs = {
        name: sum(
            rows * times * amount
            for times, size in usages
            for usage in [Usage(input=size, output=assumed.output_tokens)]
            for amount in setup.catalog.models[arm.model].dollars(usage, today).values()
        )
        for name, arm in design.arms.items()
    }
    floors = [gate.at_least for gate in design.analysis.gates.values() if gate.metric == "change_lower_bound"]
    margin = -(floors[0] or 0) if len(design.arms) > 1 and floors else design.analysis.margin
    room, budget = margin + assumed.change, setup.config.budget_usd
    limited = rows * len(design.arms) * len(asked) * design.limits.cost_usd
    data: Json = {
        "schema": 1,
        "experiment": setup.config.name,
        "study": setup.config.study["kind"],
        "arms": list(design.arms),
        "tasks": cases,
        "held_out": held_out,
        "repeats": design.repeats,
        "trials": rows * len(design.arms),
        "views": asked,
        "context_tokens": tokens,
        "likely_usd_by_arm": costs,
        "likely_usd": sum(costs.values()),
        "worst_usd": max(min(limited, budget or limited), 0 if budget else sum(costs.values())),
        "chance_of_passing": chance_to_clear(room, PAIRED_SD, held_out) if held_out >= MIN_TASKS else 0.0,
        "held_out_needed": cases_to_clear(room, PAIRED_SD, assumed.power),
        "warnings": [],
    }
    if budget and budget < data["likely_usd"]:
        data["warnings"].append(
            f"budget_usd={budget:g} is below the likely cost, so the run would stop early."
        )
    if (needed := data["held_out_needed"]) and needed > held_out:
        data["warnings"].append(
            f"To pass on quality {assumed.power:.0%} of the time takes {needed:,} held-out cases. "
            "Raise suite.limit."
        )
    return Report(data, _view(setup, data, assumed))


def _view(setup: EquivalenceSetup, data: Json, assumed: Assumptions) -> Document:
    title = (
        f"{data['experiment']}: {count(data['tasks'], 'case')} ({data['held_out']:,} held out) × "
        f"{count(data['repeats'], 'repeat')} × {len(data['views'])} views"
    )
    rows = [
        [name, arm.model, arm.effort or "", dollars(data["likely_usd_by_arm"][name])]
        for name, arm in setup.design.arms.items()
    ]
    lines = [
        f"Likely {dollars(data['likely_usd'])}, if a context has {data['context_tokens']:,} tokens and "
        f"a reply {assumed.output_tokens:,}. A run never exceeds budget_usd.",
        f"If the true change is {assumed.change * 100:+g} points, quality passes about "
        f"{data['chance_of_passing']:.0%} of the time, given a paired sd of {PAIRED_SD}.",
    ]
    variants = Section("variants", "", ["variant", "model", "effort", "likely"], rows, 3, lines)
    return Document(title, [variants], warnings=data["warnings"])
