"""The rates that rows may hold, and how they are analysed."""

from typing import Literal, get_args

from pydantic import Field

from tarebench.core.design import Check
from tarebench.core.models import Frozen

Compressed = Literal["equiv_distil_act", "equiv_expand_act", "equiv_served_act", "equiv_served_expand_act"]
COMPRESSED: tuple[Compressed, ...] = get_args(Compressed)
SELF, CONTROL = "self_consist_act", "trunc_detect"

RATES = {
    SELF: "kept: full context, again",
    "equiv_distil_act": "kept: newest output",
    "equiv_expand_act": "kept: newest output + expand",
    "equiv_served_act": "kept: served path",
    "equiv_served_expand_act": "kept: served path + expand",
    CONTROL: "changed: truncation control",
    "decided": "every view decided",
    "agree_ref_act": "same as the incumbent",
    "agree_gold_act": "same as recorded",
    "acted_newest": "newest output was cut",
    "acted_served": "any output was cut",
}
"""Each column of yes or no, with its label. The names are those of distil's published rows."""

ACTED = {view: "acted_served" if "served" in view else "acted_newest" for view in COMPRESSED}


class Threshold(Check):
    """A gate on one figure of a candidate against the incumbent."""

    metric: Literal["change_lower_bound", "self_agreement_change", "control_ratio", "cost_ratio"]  # type: ignore[assignment]
    bound: Literal["value"] = "value"


class Rules(Frozen):
    incumbent: str
    metric: Compressed = "equiv_expand_act"
    """The view on which the verdict rests."""
    match: Literal["action", "target"] = "action"
    """Whether two decisions agree on the action alone, or must share its target too."""
    margin: float = Field(default=0.05, gt=0, lt=1)
    """How much less often than a second look at the full context a view may keep the decision."""
    control_margin: float = Field(default=0.10, gt=0, lt=1)
    """How much more often than that second look the control must change the decision."""
    gates: dict[str, Threshold] = Field(
        default_factory=lambda: {
            "quality": Threshold(metric="change_lower_bound", at_least=-0.05),
            "self-agreement": Threshold(metric="self_agreement_change", at_least=0),
            "control": Threshold(metric="control_ratio", at_least=0.8),
            "cost": Threshold(metric="cost_ratio", at_most=0.85),
        },
        min_length=1,
    )
    """The last gate, the mechanism, has no number and always applies."""


def view_name(column: str) -> str:
    return RATES[column].partition(": ")[2]
