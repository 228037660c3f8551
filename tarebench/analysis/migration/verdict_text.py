"""The verdict, generated from a summary's figures and from nothing else."""

from collections.abc import Iterator

from tarebench.analysis.migration.rules import CONTROL, SELF, view_name
from tarebench.analysis.verdict_text import EXPLORATORY, SIMULATED, figure, points
from tarebench.core.estimate import Estimate
from tarebench.core.models import Json
from tarebench.core.text import count, plain
from tarebench.stats.interval import MIN_TASKS


def rate(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def change(found: Json, unit: str = "") -> str:
    return figure(Estimate(**found["change"]), points, unit)


def verdict(summary: Json) -> str:
    return "\n".join(map(plain, _lines(summary)))


def _lines(summary: Json) -> Iterator[str]:
    rules = summary["rules"]
    if summary["evidence"] == "simulated":
        yield SIMULATED
    elif not (summary["registered"] or summary["imported"]):
        yield EXPLORATORY
    if not summary["complete"]:
        yield "The run is incomplete, so all of this is provisional, and nothing passes."
    if (cases := summary["held_out_cases"]) < MIN_TASKS:
        yield f"No verdict is possible with {count(cases, 'held-out case')}: it takes at least {MIN_TASKS}."
        return
    for name, variant in summary["variants"].items():
        if not summary["candidates"] or variant["status"] == "void":
            yield f"{name}: {_equivalence(variant, rules)}"
    for name, candidate in summary["candidates"].items():
        yield f"{name} against {rules['incumbent']}: {_migration(candidate)}"


def _equivalence(variant: Json, rules: Json) -> str:
    rates, view = variant["rates"], variant["views"].get(rules["metric"])
    if variant["status"] == "void":
        return (
            f"void. The control changed the decision in {rate(rates[CONTROL])} of cases and a second look "
            f"at the full context in {rate(1 - rates[SELF])}, so this grader does not show a loss."
        )
    if not view:
        return f"undecided, as its rows hold no {rules['metric']}."
    if view["acted"] is False:
        return "undecided. The compressor changed no held-out case, so nothing was tested."
    word = {"pass": "equivalent", "fail": "not equivalent", "undecided": "undecided"}[variant["status"]]
    metric = rules["metric"]
    kept = f"{word}. The decision was kept in {rate(rates[metric])} of cases ({view_name(metric)})"
    if not view["cases"]:
        return f"{kept}, with no {SELF} to compare."
    unchecked = "" if variant["control"]["cases"] else f" Nothing passes without {CONTROL}."
    return (
        f"{kept}: {change(view, ' points')} against a second look at the full context, "
        f"with a margin of {rules['margin'] * 100:g}.{unchecked}"
    )


def _migration(candidate: Json) -> str:
    gates = candidate["gates"]
    failed, undecided = ([g["name"] for g in gates if g["status"] == each] for each in ("fail", "undecided"))
    if candidate["status"] == "void":
        return f"void, as {candidate['void_because']}."
    if failed:
        return f"fails on {', '.join(failed)}."
    if undecided == ["mechanism"]:
        return (
            f"passes {'all ' * (len(gates) > 2)}{count(len(gates) - 1, 'numeric gate')}. The mechanism needs "
            f"a written explanation: they differ on {count(len(candidate['differing']), 'case')}."
        )
    if candidate["status"] == "undecided":
        return f"undecided{' on ' * bool(undecided)}{', '.join(undecided)}."
    return f"passes all {len(gates)} gates."
