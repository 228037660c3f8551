"""Registered interim looks: when they fall, what each may spend, and when one ends the run."""

from tarebench.analysis.summary import Contrast, Summary
from tarebench.core.design import Design
from tarebench.stats.spending import levels


def budgets(design: Design, blocks: int) -> list[float]:
    """The part of `alpha` that each stage spends, which its primary contrasts then share."""
    shares = [count / blocks for count in design.stages(blocks)[:-1]]
    return levels(design.alpha, [*shares, 1.0], design.spending)


def stops(design: Design, look: Summary) -> bool:
    """Whether every question that the run asks is answered, or past hope."""
    if deciding := [gate for gate in look.gates if gate.decides]:
        return all(gate.settled for gate in deciding)
    primary = [contrast for contrast in look.contrasts if contrast.primary]
    # An A/A arm must not hold a run open, nor end one before any intervention had its chance to act.
    return any(c.cost != "not_attributable" for c in primary) and all(_settled(design, c) for c in primary)


def _settled(design: Design, contrast: Contrast) -> bool:
    if contrast.saves or contrast.cost in ("dearer", "not_attributable") or contrast.quality == "inferior":
        return True
    futility = design.futility
    return futility is not None and all(
        r.value is not None and r.value >= futility for r in contrast.ratios()
    )
