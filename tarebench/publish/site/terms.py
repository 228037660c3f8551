"""What a lock fixes, in sentences. A part of another shape, such as a plug-in's, gets none."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from tarebench.core.design import Design, Gate
from tarebench.core.lock import Lock
from tarebench.core.models import Json
from tarebench.core.text import count, dollars, with_and

_METRICS = {
    "solve_rate_change": "the change in solve rate",
    "cost_per_solved_ratio": "the change in cost per solved task",
    "change_lower_bound": "the lower end of the interval for the change in decisions kept",
    "self_agreement_change": "the change in how often the model agrees with itself",
    "control_ratio": "how often it notices a context that was cut on purpose, as a share of the "
    "incumbent's rate,",
    "cost_ratio": "the change in cost",
}


def describe(lock: Lock) -> list[tuple[str, list[str]]]:
    """Headings, each with its sentences."""
    parts: dict[str, Callable[[Json], Iterable[str]]] = {
        "Arms": _arms,
        "Tasks": _tasks,
        "Comparisons": _comparisons,
        "What counts": _success,
        "Further rules": _gates,
        "Stopping early": _looks,
        "Limits": _limits,
        "Faults": _faults,
    }
    found = []
    for heading, part in parts.items():
        with suppress(LookupError, TypeError, ValueError, AttributeError):
            if sentences := list(part(lock.terms)):
                found.append((heading, sentences))
    if lock.budget_usd:
        found.append(("Budget", [f"The run may spend at most {dollars(lock.budget_usd, exact=True)}."]))
    return found


def _is_equivalence(terms: Json) -> bool:
    return "incumbent" in terms["analysis"]


def _tool(settings: Json) -> str:
    """A program of somebody else's goes by the name of its image or folder."""
    program = settings.get("image") or settings.get("build") or settings.get("files")
    if not isinstance(program, str):
        return f"the tool “{settings['kind']}”"
    return f"the {settings['kind']} “{PurePosixPath(program.removeprefix('shipped:')).name}”"


def _arms(terms: Json) -> Iterator[str]:
    for name, arm in terms["arms"].items():
        parts = [arm["model"] + (f" at {arm['effort']} effort" if arm.get("effort") else "")]
        if agent := arm.get("agent"):
            kind = "tarebench's own agent" if agent["kind"] == "builtin" else f"the agent {agent['kind']}"
            parts[0] = f"{kind} on {parts[0]}"
            if arm.get("plan_model"):
                parts.append(f"following a plan by {arm['plan_model']}")
            if arm.get("rework"):
                parts.append(f"reworked by {arm['rework']['model']} if it fails")
            tools = [_tool(each) for each in arm.get("interventions", ())]
            parts.append(f"with {with_and(tools) if tools else 'no tool'}")
        yield f"“{name}” is {', '.join(parts)}."


def _tasks(terms: Json) -> Iterator[str]:
    suite, repeats = terms["suite"], terms["repeats"]
    times = {1: "once", 2: "twice"}.get(repeats, f"{repeats} times")
    if _is_equivalence(terms):
        cases = f"up to {count(suite['limit'], 'step')}" if suite.get("limit") else "the steps"
        yield (
            f"At {cases} of recorded runs, a model is asked what to do next: with the full context, and with "
            f"one compressed by {terms['compressor']['kind']}. Each question is asked {times}."
        )
        return
    tasks = terms["tasks"]
    number = tasks.get("count") if isinstance(tasks.get("kind"), str) and "limit" in tasks else len(tasks)
    size = count(number, "task") if number else "the tasks"
    yield (
        f"Every arm attempts {size} of the suite {suite['name']} {times}, in random order. "
        + ("They are real tasks." if suite["real"] else "The tasks were written for the purpose.")
    )


def _comparisons(terms: Json) -> Iterator[str]:
    if _is_equivalence(terms):
        incumbent = terms["analysis"]["incumbent"]
        if others := [f"“{name}”" for name in terms["arms"] if name != incumbent]:
            yield f"The incumbent, “{incumbent}”, is compared with {with_and(others)}."
        return
    design = Design.model_validate(terms["analysis"])
    if design.contrasts:
        pairs = (f"“{pair.arm}” with “{pair.control}”" for pair in design.contrasts)
        yield f"The verdict compares {with_and(pairs)}."
    else:
        yield f"Every other arm is compared with the control, “{design.control}”."
    if design.tiers:
        yield "Policies that mix the model tiers are estimated from the same trials."
    if both := design.composition:
        yield f"“{both.both}” shows whether the effects of “{both.first}” and “{both.second}” combine."
    if terms.get("coupled"):
        yield "An arm shares the control's model calls until it first changes something."


def _success(terms: Json) -> Iterator[str]:
    margin = f"{terms['analysis']['margin'] * 100:g}"
    if _is_equivalence(terms):
        yield (
            "A decision is kept if the model chooses the same step from both contexts. The margin is "
            f"{margin} points: compression may lose up to {margin} more decisions in 100 than asking again "
            "does. That is not a solved task, and shows no saving."
        )
        return
    design = Design.model_validate(terms["analysis"])
    yield (
        f"An arm saves if it costs less per solved task, and a loss of more than {margin} solved tasks in "
        "100 (the margin) is ruled out."
    )
    yield f"The accepted chance of a false finding is {design.alpha * 100:g}%, shared by all comparisons."
    if design.on_these_tasks:
        yield "Cost and quality are claimed for these tasks alone."
    elif design.fixed_tasks:
        yield "Quality is claimed for these tasks alone, and cost for others like them too."
    else:
        yield "Cost and quality are claimed for other tasks like these too."


def _check(check: Json) -> str:
    metric, least = check["metric"], check.get("at_least") is not None
    limit = check["at_least" if least else "at_most"]
    if metric in ("cost_per_solved_ratio", "cost_ratio"):
        shown = f"{(limit - 1) * 100:+.4g}%"
    else:
        shown = f"{limit * 100:+.4g} points" if "change" in metric else f"{limit * 100:.4g}%"
    subject = "the whole interval for " * (check["bound"] == "interval") + _METRICS.get(metric, metric)
    shown = "zero" if shown in ("+0%", "+0 points") else shown
    return f"{subject} must be {shown} or {'higher' if least else 'lower'}"


def _gates(terms: Json) -> Iterator[str]:
    if _is_equivalence(terms):
        if len(terms["arms"]) > 1:
            for name, check in terms["analysis"]["gates"].items():
                yield f"“{name}”: for a candidate to replace the incumbent, {_check(check)}."
        return
    design = Design.model_validate(terms["analysis"])
    yield from (_gate(gate, design) for gate in design.gates)


def _gate(gate: Gate, design: Design) -> str:
    who = f"{f'“{gate.arm}”' if gate.arm else 'each arm'} against “{gate.control or design.control}”"
    where = f" on {with_and(gate.categories)} tasks" if gate.categories else ""
    checks = ", and ".join(_check(check.model_dump()) for check in gate.require)
    return f"“{gate.name}”: for {who}{where}, {checks}." + " Otherwise it shows no saving." * gate.voids


def _looks(terms: Json) -> Iterator[str]:
    if _is_equivalence(terms):
        return
    design = Design.model_validate(terms["analysis"])
    if not design.looks:
        yield "The run is analysed once, at its end."
        return
    deciding = [f"“{gate.name}”" for gate in design.gates if gate.decides]
    yield (
        f"The run is also analysed after {with_and(f'{share:.0%}' for share in design.looks)} of its trials, "
        f"and stops if that settles {with_and(deciding) if deciding else 'the comparisons'}."
    )
    spent = with_and(f"{share**design.spending:.0%}" for share in design.looks)
    yield f"By then, {spent} of the accepted chance of a false finding is used up."
    if design.futility:
        yield f"It gives up on an arm whose estimated change in cost is {design.futility - 1:+.0%} or higher."


def _limits(terms: Json) -> Iterator[str]:
    limits = terms["limits"]
    yield (
        f"A {'question' if _is_equivalence(terms) else 'trial'} ends at {count(limits['steps'], 'step')}, "
        f"{limits['seconds'] / 60:.3g} minutes or {dollars(limits['cost_usd'], exact=True)}."
    )


def _faults(terms: Json) -> Iterator[str]:
    yield (
        "A trial that fails through no fault of its arm, as in an outage, gets up to "
        f"{count(terms['exclusions']['retries'], 'more attempt')}. If it still has no grade, that repeat of "
        "the task is left out of every arm, and listed."
    )
