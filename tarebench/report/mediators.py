"""The tables of what each arm did, which help to explain a gap in cost."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from tarebench.analysis.summary import ArmSummary, Delegation, Known, Summary
from tarebench.analysis.verdict_text import span
from tarebench.core.text import dollars
from tarebench.report.document import Section, by_arm, cell


def at_least(source: object, value: float | None, show: Callable[[float], str]) -> str:
    """A cell, which is marked where it holds only the known part of a figure."""
    return ("at least " if isinstance(source, Known) and value is not None else "") + cell(value, show)


def _counted(label: str, counts: Iterable[tuple[str, int]]) -> dict[str, str]:
    return {label.format(name): f"{number:,}" for name, number in counts}


def mediators(summary: Summary) -> Section:
    def cells(arm: ArmSummary) -> dict[str, str]:
        seen, spent = arm.mediators, arm.known or arm.mediators
        return {
            "solve rate (Wilson)": span(arm.solve_rate, "{:.0%}".format),
            "turns per trial": cell(seen.turns_per_trial, "{:.1f}".format),
            "cost per turn": at_least(spent, spent.cost_per_turn_usd, dollars),
            "tokens per solved task": at_least(spent, spent.tokens_per_solved, "{:,.0f}".format),
            **{f"{kind} tokens": at_least(spent, n, "{:,}".format) for kind, n in spent.tokens.items()},
            "seconds per trial": cell(seen.seconds_per_trial, "{:,.1f}".format),
            "latency per turn": cell(seen.latency_per_turn_s, "{:.2f} s".format),
            "rate-limit errors": cell(seen.rate_limit_errors, "{:,}".format),
            "rework rate": cell(seen.rework_rate, "{:.1%}".format),
            **_counted("{} acted", seen.actions.items()),
        }

    return by_arm("mediators", "Mediators", {name: cells(arm) for name, arm in summary.arms.items()})


def uses(summary: Summary) -> Section:
    rows = [
        [name, use.name, f"{use.used} of {use.loaded}", f"{use.used / use.loaded:.0%}", f"{use.calls:,}"]
        for name, arm in summary.arms.items()
        for use in arm.mediators.uses
    ]
    return Section("uses", "", ["Arm", "Loaded", "Trials that used it", "Share", "Calls"], rows, 2)


def served(summary: Summary) -> Section:
    """A detail while one model answered everything."""
    columns = {
        name: _counted("{}", arm.mediators.models_served.items()) for name, arm in summary.arms.items()
    }
    section = by_arm("served", "Turns served by", columns, "0")
    return replace(section, detail=len(section.rows) == 1)


def delegation(summary: Summary) -> Section:
    def cells(seen: Delegation | None) -> dict[str, str]:
        if seen is None:
            return {}
        counts = seen.model_dump(include={"spawns", "downshifted", "upshifted", "not_honoured"})
        return {
            **{name.replace("_", " "): f"{number:,}" for name, number in counts.items()},
            **_counted("reason: {}", seen.reasons.items()),
            "subagents' cost": cell(seen.subagent_usd, dollars),
            "parent's cost": cell(seen.parent_usd, dollars),
            "of which coordination": cell(seen.coordination_usd, dollars),
        }

    found = {name: arm.mediators.delegation for name, arm in summary.arms.items()}
    if not any(seen and seen.spawns for seen in found.values()):
        found = {}
    return by_arm("delegation", "Delegation", {name: cells(seen) for name, seen in found.items()})


def _own_tokens(claims: dict[str, float], metered: dict[str, int]) -> dict[str, str]:
    prompt = sum(count for kind, count in metered.items() if kind != "output") if metered else None
    measured = {"prompt": prompt, "cache_read": metered.get("cache_read"), "output": metered.get("output")}
    return {
        f"{kind} tokens, by the {who}": cell(count, "{:,.0f}".format)
        for kind in measured
        if f"{kind}_tokens" in claims
        for who, count in (("agent", claims[f"{kind}_tokens"]), ("meter", measured[kind]))
    }


def claims(summary: Summary) -> Section:
    def cells(name: str, arm: ArmSummary) -> dict[str, str]:
        if not (claimed := arm.mediators.claims):
            return {}
        return {
            "cost, by the agent": cell(claimed.get("cost_usd"), dollars),
            "cost, by the meter": cell(arm.cost_usd, dollars),
            **_own_tokens(claimed, arm.mediators.tokens),
            "tokens saved, by the tool": cell(claimed.get("tokens_saved"), "{:,.0f}".format),
            **{
                f"bill per trial against {each.control}": dollars(each.gap.per_trial_usd, "+")
                for each in summary.contrasts
                if each.arm == name and each.gap and "tokens_saved" in claimed
            },
        }

    columns = {name: cells(name, arm) for name, arm in summary.arms.items()}
    by_a_tool = any("tokens_saved" in arm.mediators.claims for arm in summary.arms.values())
    return replace(by_arm("claims", "Claimed and measured", columns), detail=not by_a_tool)


def endings(summary: Summary) -> Section:
    columns = {
        name: _counted("{}", arm.endings.items())
        | _counted("{} (not graded)" if summary.rules > 1 else "{} (not counted)", arm.faults.items())
        for name, arm in summary.arms.items()
    }
    return by_arm("endings", "Endings", columns, "0")
