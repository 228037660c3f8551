"""The decisions of a summary, in words."""

from tarebench.analysis.summary import Summary

WORDS = {"adopt": "Adopt", "reject": "Reject", "trade_off": "Trade-off", "unknown": "Can't tell yet"}


def what_to_do(summary: Summary) -> list[str]:
    return [f"{WORDS[each.decision or 'unknown']}: {each.arm}." for each in summary.contrasts if each.primary]
