"""The report on a replay."""

from tarebench.analysis.verdict_text import percent
from tarebench.core.models import Json
from tarebench.core.text import count, dollars, plain
from tarebench.report.document import Document, Section
from tarebench.studies.estimates.spend import estimates, omissions

_PATHS = {
    "served": "Served path: every result stays as the intervention shows it",
    "newest": "Newest only: just the last turn is rewritten, so each cut is undone a request later",
}


def verdict(summary: Json) -> str:
    changes = [
        f"{name} {_change(paths['served']['cost_ratio'])}"
        + ("" if paths["served"]["changed"] else " (it never acted)")
        for name, paths in summary["arms"].items()
    ]
    return plain(
        f"Replayed over {count(summary['requests'], 'request')}, the served path changes the estimated bill "
        f"by: {', '.join(changes)}."
    )


def render(summary: Json) -> Document:
    base = summary["plain"]
    sources = ", ".join(f"{number:,} from {name}" for name, number in summary["sources"].items())
    lines = [
        f"Conversations: {sources}, with {count(summary['requests'], 'request')}, of which "
        f"{summary['coverage']['calls']:.1%} are priced.",
        f"Prices: {', '.join(summary['models']) or 'none'}, on {summary['day']}.",
        f"Replayed unchanged: an estimated {base['prompt_tokens']:,} prompt tokens "
        f"and {dollars(base['cost_usd'])}.",
    ]
    if (recorded := summary["recorded"]) and recorded["calls"]:
        unpriced = recorded.get("unpriced_calls")
        lines.append(
            f"Recorded usage: {dollars(recorded['spend_usd'])} in {count(recorded['calls'], 'call')}"
            + (f", of which {unpriced:,} had no price or no usage." if unpriced else ".")
        )
        lines += estimates(recorded.get("estimated_calls", 0))
    sections = [Section("sources", notes=lines)]
    sections += [build(summary, path) for path in _PATHS for build in (_totals, _lengths)]
    notes = [
        f"{'Rung ' * (summary['evidence'] == 'B')}{summary['evidence'].capitalize()}. {summary['assumed']}",
        *omissions(summary["coverage"]["unpriced_calls"], summary["skipped"]),
        *([f"Data: {summary['credit']}"] if summary.get("credit") else []),
    ]
    return Document("", sections, notes, summary.get("warnings", ()), summary["verdict"])


def _totals(summary: Json, path: str) -> Section:
    arms, quotes = {name: paths[path] for name, paths in summary["arms"].items()}, summary["plain"]["quotes"]
    rows = [
        [
            name,
            f"{each['changed']:,}",
            _change(each["token_ratio"]),
            dollars(each["cost_usd"], among=[arm["cost_usd"] for arm in arms.values()]),
            _change(each["cost_ratio"]),
            f"{each['cache_breaks']:,}",
            f"{each['quotes']:,} of {quotes:,}" if quotes else "-",
        ]
        for name, each in arms.items()
    ]
    header = ["arm", "acted in", "tokens", "cost", "change", "cache breaks", "quotes kept"]
    return Section(f"totals:{path}", _PATHS[path], header, rows)


def _lengths(summary: Json, path: str) -> Section:
    rows = []
    for label, group in summary["by_length"].items():
        arms = [group["arms"][name][path] for name in summary["arms"]]
        rows.append(
            [label, f"{group['trajectories']:,}", "tokens", *(_change(arm["token_ratio"]) for arm in arms)]
        )
        rows.append(["", "", "cost", *(_change(arm["cost_ratio"]) for arm in arms)])
    return Section(f"lengths:{path}", "", ["requests", "runs", "change in", *summary["arms"]], rows, 3)


def _change(ratio: float | None) -> str:
    return "unknown" if ratio is None else percent(ratio)
