"""A replay's summary in words and tables."""

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tarebench.analysis.verdict_text import percent
from tarebench.core.models import Json
from tarebench.core.text import count, plain
from tarebench.studies.estimates.spend import dollars, omissions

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


def table(*header: str, labels: int = 1) -> Table:
    found = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for number, name in enumerate(header):
        found.add_column(Text(plain(name)), justify="left" if number < labels else "right", overflow="fold")
    return found


def render(summary: Json) -> RenderableType:
    base, arms = summary["plain"], summary["arms"]
    sources = ", ".join(f"{number:,} from {name}" for name, number in summary["sources"].items())
    lines = [
        f"Conversations: {sources}, with {count(summary['requests'], 'request')}, of which "
        f"{summary['coverage']['calls']:.1%} are priced.",
        f"Prices: {', '.join(summary['models']) or 'none'}, on {summary['day']}.",
        f"Replayed unchanged: {base['prompt_tokens']:,} prompt tokens and {dollars(base['cost_usd'])}.",
    ]
    if (recorded := summary["recorded"]) and recorded["calls"]:
        lines.append(
            f"Recorded usage: {dollars(recorded['spend_usd'])} in {count(recorded['calls'], 'call')}."
        )
    parts: list[RenderableType] = [Text(plain(line)) for line in lines]
    for path, title in _PATHS.items():
        totals = table("", "acted in", "tokens", "cost", "change", "cache breaks", "quotes kept")
        for name, paths in arms.items():
            each = paths[path]
            totals.add_row(
                Text(plain(name)),
                f"{each['changed']:,}",
                _change(each["token_ratio"]),
                dollars(each["cost_usd"]),
                _change(each["cost_ratio"]),
                f"{each['cache_breaks']:,}",
                f"{each['quotes']:,} of {base['quotes']:,}" if base["quotes"] else "-",
            )
        lengths = table("requests", "runs", "", *arms, labels=3)
        for label, group in summary["by_length"].items():
            for first, what in (((label, f"{group['trajectories']:,}"), "token"), (("", ""), "cost")):
                changes = (_change(group["arms"][name][path][f"{what}_ratio"]) for name in arms)
                lengths.add_row(*first, "tokens" if what == "token" else what, *changes)
        parts += ["", Text(title, style="bold"), totals, "", lengths]
    notes = [
        summary["verdict"],
        f"{'Rung ' * (summary['evidence'] == 'B')}{summary['evidence'].capitalize()}. {summary['assumed']}",
        *omissions(summary["coverage"]["unpriced_calls"], summary["skipped"]),
        *summary.get("warnings", ()),
        *([f"Data: {summary['credit']}"] if summary.get("credit") else []),
    ]
    return Group(*parts, "", *(Text(plain(note)) for note in notes))


def _change(ratio: float | None) -> str:
    return "unknown" if ratio is None else percent(ratio)
