"""With repeats, the intervals of the scope that does not decide, and which one does."""

from tarebench.analysis.summary import Scope, Summary
from tarebench.report.decision import effect_cells
from tarebench.report.document import Section

_NAMES: dict[Scope | None, str] = {"these_tasks": "these very tasks", "tasks_like_these": "tasks like these"}


def scopes(summary: Summary) -> Section:
    """The table of decisions has the deciding intervals, so a scope that gives both is not repeated."""
    repeated = [each for each in summary.contrasts if each.primary and each.cost_scope]
    if not repeated:
        return Section("scopes")
    rows = [
        [f"{contrast.arm} vs {contrast.control}", name, *effect_cells(effect)]
        for contrast in repeated
        for scope, name in _NAMES.items()
        if {scope} != {contrast.cost_scope, contrast.quality_scope}
        and (effect := contrast.on_these_tasks if scope == "these_tasks" else contrast.on_tasks_like_these)
    ]
    cost, quality = _NAMES[repeated[0].cost_scope], _NAMES[repeated[0].quality_scope]
    note = f"Cost is decided on {cost}, and solve rate on {quality}."
    if cost == quality:
        note = f"The decision is about {cost}, so it does not rest on this table."
    return Section("scopes", "", ["Contrast", "Scope", "Per solved task", "Solve rate"], rows, 2, [note])
