"""A benchmark's plan as a report."""

from collections.abc import Iterator

from tarebench.core.models import Json
from tarebench.core.text import count, dollars
from tarebench.planning.coupling import condition
from tarebench.report.document import Document, Opening, Section
from tarebench.stats.power import MAX_REPEATS, MAX_TASKS
from tarebench.stats.search import WIDEST_MARGIN

_TOKENS = ("turns", "prompt_tokens", "output_tokens", "tool_tokens")


def render(plan: Json, command: str = "") -> Document:
    """`command` runs the recommended design."""
    size = [count(plan["tasks"], "task"), count(len(plan["arms"]), "arm"), count(plan["repeats"], "repeat")]
    heading = f"{plan['experiment']}: {' × '.join(size)} = {count(plan['trials'], 'trial')}"
    arms = plan["by_arm"]
    rows = [
        [name, arm["model"], arm["source"]]
        + [
            dollars(arm[key], among=[each[key] for each in arms.values()])
            for key in ("trial_usd", "likely_usd")
        ]
        for name, arm in arms.items()
    ]
    lists = {
        "cost": _dollars(plan),
        "coupling": _coupling(plan),
        "power": _power(plan),
        "assumptions": _assumptions(plan),
    }
    sections = [Section("arms", "", ["Arm", "Model", "From", "A trial", "Likely"], rows, 3)]
    sections += [Section(id, rows=[list(line) for line in lines], labels=2) for id, lines in lists.items()]
    opening = Opening(list(_what_to_do(plan, command)))
    return Document(heading, sections, warnings=plan["warnings"], opening=opening)


def _what_to_do(plan: Json, command: str) -> Iterator[str]:
    saving, change = (plan["assumptions"][name]["value"] for name in ("saving", "change"))
    if not (found := plan["recommended"]):
        if saving and change > -plan["margin"]:
            yield (
                f"Get more tasks, or compare fewer arms. This suite is unlikely to show a saving of "
                f"{saving * 100:g}% at any price, even if an arm may solve {WIDEST_MARGIN * 100:g} fewer "
                "tasks in 100. If you expect a larger saving, plan for it with --saving."
            )
        yield from condition(plan)
        return
    yield from found["text"]
    yield from condition(plan)
    if found["overrides"]:
        yield "Add these overrides to plan or run. The figures below are without them."
        yield " ".join(found["overrides"])
        if command:
            yield command


def _dollars(plan: Json) -> Iterator[tuple[str, str]]:
    free = "" if plan["billed"] else " Simulated: nothing is billed."
    early = f" Looks cut that to {plan['share_run']:.0%} on average at best, if the assumptions hold."
    yield "Likely", f"{dollars(plan['likely_usd'])}.{free}{early if plan['share_run'] < 0.995 else ''}"
    if reused := [
        f"{arm['reused']:,} of {name}" for name, arm in plan["by_arm"].items() if arm.get("reused")
    ]:
        yield "Reused", f"These trials are not run, and are in no figure of dollars: {', '.join(reused)}."
    if bases := dict.fromkeys(arm["basis"] for arm in plan["by_arm"].values() if arm["basis"]):
        yield "Based on", f"The tokens of {'; '.join(bases)}. Yours may be far off, so run a pilot first."
    limits = plan["limits"]
    steps, usd = count(limits["steps"], "call"), dollars(limits["cost_usd"], exact=True)
    yield "Limits", f"A trial is stopped at {steps}, {limits['seconds']:g} s or {usd}."
    worst = (
        f"{dollars(plan['worst_usd'])}, if every trial reaches limits.cost_usd={plan['trial_limit_usd']:g}. "
        "A trial's last call can exceed that limit, and a broken call is billed on top."
    )
    if retries := plan["retries"]:
        worst += (
            f" Each retry after a fault has a limit of its own: {dollars(plan['worst_with_retries_usd'])} if "
            f"every trial takes retries={retries}."
        )
    yield "Worst case", worst
    if plan["budget_usd"] is None:
        yield "Budget", "None. Set budget_usd for a hard cap on all of that."
    else:
        yield (
            "Budget",
            f"{dollars(plan['budget_usd'], exact=True)} caps all of that, and is never exceeded.",
        )


def _coupling(plan: Json) -> Iterator[tuple[str, str]]:
    if not (found := plan["coupling"]):
        return
    for name, arm in found["arms"].items():
        if arm["useless_because"]:
            text = f"Coupling is worth nothing, because {arm['useless_because']}."
        elif not found["runs"]:
            text = "It can share the control's calls. To estimate the gain, give --pilot or --trajectories."
        elif arm["forked"] is None:
            text = "To estimate the gain, install its tool."
        elif not arm["forked"]:
            text = f"It never acts in {count(found['runs'], 'recorded run')}, so a run would show nothing."
        else:
            text = (
                f"It forks in {arm['forked']:.0%} of {count(found['runs'], 'recorded run')}, and shares "
                f"{arm['shared']:.0%} of its cost. A dollar then buys about {arm['gain']:.1f} times as much "
                "evidence on its cost."
            )
        yield f"Coupled: {name}", text
    if any(arm["shared"] for arm in found["arms"].values()):
        how = "" if found["coupled"] else " with coupled=true"
        yield (
            "Coupled: likely",
            f"{dollars(found['likely_usd'])}{how}, and a little to refill caches. The other dollars and "
            "chances here are those of arms that run apart.",
        )


def _power(plan: Json) -> Iterator[tuple[str, str]]:
    saving, change, power = (plan["assumptions"][name]["value"] for name in ("saving", "change", "power"))
    looks = ", ".join(f"{look['alpha']:.2g} at {count(look['blocks'], 'block')}" for look in plan["looks"])
    scope = ", on these tasks alone" if plan["fixed_tasks"] else ""
    if plan["on_these_tasks"]:
        scope = ". Both cost and quality are claimed for these tasks alone"
    design = (
        f"Margin {plan['margin'] * 100:g} points{scope}. "
        f"Alpha {plan['alpha']:g} over {count(len(plan['contrasts']), 'contrast')}, each tested at {looks}."
    )
    yield "Design", design
    chances = plan["chances"]
    truth = f"{change * 100:+g} points of solve rate" if change else "an equal solve rate"
    chance = (
        f"{chances['saves']:.0%} for an arm that truly saves {saving * 100:g}% at {truth} "
        f"(cheaper {chances['cheaper']:.0%}, non-inferior {chances['non_inferior']:.0%})."
    )
    yield "Chance of saves", chance
    least, margin, identical = plan["smallest_saving"], plan["smallest_margin"], plan["margin_if_identical"]
    likely = f"with a chance of {power:.0%}"
    shown = f"{max(least, 0.01):.0%}" if least else "No saving"
    yield "Smallest saving", f"{shown} reads cheaper {likely}."
    shown = f"{margin * 100:.1f} points" if margin else "No margin"
    same = f" Identical outcomes show {identical * 100:.1f}." if identical else ""
    yield "Smallest margin", f"{shown} reads non-inferior {likely}.{same}"
    if not saving or change <= -plan["margin"]:
        yield "Needed", "Such an arm does not save, so no sample would show that it does."
        return
    tasks, repeats = plan["tasks_needed"], plan["repeats_needed"]
    wide = f"about {count(tasks, 'task')}" if tasks else f"over {MAX_TASKS:,} tasks"
    deep = (
        f"or {plan['tasks']:,} × {repeats}."
        if repeats
        else f"and {MAX_REPEATS} repeats of these are too few."
    )
    yield "Needed", f"For saves {likely}: {wide} × {count(plan['repeats'], 'repeat')}, {deep}"


def _assumptions(plan: Json) -> Iterator[tuple[str, str]]:
    """As options, so that any of them can be copied and changed."""
    tokens = any(arm["source"] == "assumed tokens" for arm in plan["by_arm"].values())
    for source, label in (("stated", "Stated"), ("pilot", "From the pilot"), ("default", "Assumed")):
        if options := [
            f"--{name.replace('_', '-')}={round(each['value'], 3)}"
            for name, each in plan["assumptions"].items()
            if each["source"] == source and (tokens or name not in _TOKENS)
        ]:
            yield label, " ".join(options)
