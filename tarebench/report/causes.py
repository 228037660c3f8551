"""Why each arm cost more or less per solved task, in words and as a table."""

from collections.abc import Iterator
from functools import partial

from tarebench.analysis.summary import Cause, CauseKind, Contrast, Summary, Why
from tarebench.core.text import count, dollars
from tarebench.report.document import Section
from tarebench.stats.interval import MIN_TASKS

_SENTENCES = 6
_COLUMNS = 5
_ROWS: dict[CauseKind, str] = {
    "task": "one task alone",
    "turns": "number of turns",
    "cache": "use of the cache",
    "context": "size of the context",
    "output": "length of the output",
    "price": "price of the model",
    "failures": "failures",
    "remainder": "not explained",
}
_WORDS: dict[CauseKind, tuple[str, str]] = {
    "turns": ("fewer turns", "more turns"),
    "cache": ("better use of the cache", "a lost cache"),
    "context": ("a smaller context", "a larger context"),
    "output": ("shorter output", "longer output"),
    "price": ("a cheaper model", "a dearer model"),
    "failures": ("fewer failures", "more failures"),
    "remainder": ("something that the rows do not explain",) * 2,
}
"""For a part that saves, and for one that adds."""


def why(summary: Summary) -> list[str]:
    """A line for each primary contrast. One that stands alone also gives the figures behind each cause."""
    primary = [each for each in summary.contrasts if each.primary]
    lines = [line for each in primary if (line := _line(summary, each, alone=len(primary) == 1))]
    if len(lines) > _SENTENCES:
        lines[_SENTENCES - 1 :] = [f"The tables of causes have the other {len(lines) - _SENTENCES + 1} arms."]
    return lines


def label(cause: Cause, split: Why) -> str:
    """A named cause with its direction, and any other part by its subject alone."""
    if cause.kind == "task":
        return f"one task ({cause.task})"
    if not cause.named:
        return _ROWS[cause.kind]
    if cause.kind == "context" and not _has(split, "turns"):
        return "more input" if cause.usd > 0 else "less input"
    if cause.kind == "remainder" and not _has(split, "cache"):
        # With no split by tokens, it is the whole price of a turn or a trial.
        return f"{'dearer' if cause.usd > 0 else 'cheaper'} {'turns' if _has(split, 'turns') else 'trials'}"
    if cause.kind == "cache" and (cause.usd > 0) == (cause.arm > cause.control - 0.005):
        # The share that was read does not account for it, so the kind of write does.
        return "dearer cache writes" if cause.usd > 0 else "cheaper cache writes"
    return _WORDS[cause.kind][cause.usd > 0]


def _has(split: Why, kind: CauseKind) -> bool:
    return any(cause.kind == kind for cause in split.causes)


def _line(summary: Summary, contrast: Contrast, *, alone: bool) -> str:
    split = contrast.why
    if split is None:
        idle = [name for name in (contrast.arm, contrast.control) if not summary.arms[name].solved]
        return f"{' and '.join(idle)} solved nothing, so there is no cost per solved task." if idle else ""
    show = partial(dollars, among=(split.arm_usd, split.control_usd))
    change = "the same as"
    if abs(split.change_usd) >= split.control_usd / 1e4:
        change = f"{show(abs(split.change_usd))} {'more' if split.change_usd > 0 else 'less'} than"
    line = f"With {contrast.arm}, a solved task cost {change} with {contrast.control}"
    line += f" ({show(split.arm_usd)} against {show(split.control_usd)})." if alone else "."
    if contrast.cost == "not_attributable":
        return f"{line} The change never acted, so it is not the cause."
    if contrast.tasks < MIN_TASKS:
        return f"{line} It takes {count(MIN_TASKS, 'task')} to tell a cause from chance."
    named = [
        f"{label(cause, split)} {'added' if cause.usd > 0 else 'saved'} {show(abs(cause.usd))}"
        + (f" ({_evidence(cause, split)})" if alone else "")
        for cause in split.causes
        if cause.named
    ]
    text = "; ".join(named) or "no cause stands out from the noise between tasks"
    return f"{line} {text[0].upper()}{text[1:]}."


def _evidence(cause: Cause, split: Why) -> str:
    arm, control, unit = cause.arm, cause.control, "turn" if _has(split, "turns") else "trial"
    ours, theirs = (dollars(each, among=(arm, control)) for each in (arm, control))
    tokens = f"{arm:,.0f} tokens a {unit} against {control:,.0f}"
    return {
        "task": f"{ours} a trial against {theirs}",
        "turns": f"{arm:.1f} a trial against {control:.1f}",
        "cache": f"{arm:.0%} of the input came from the cache, against {control:.0%}",
        "context": tokens,
        "output": tokens,
        "price": f"{ours} a million tokens against {theirs}",
        "failures": f"{arm:.0%} solved against {control:.0%}",
        "remainder": f"{ours} a {unit} against {theirs}",
    }[cause.kind]


def tables(summary: Summary) -> Iterator[Section]:
    """The parts of each change, with a column for each contrast, and as many tables as those need.

    They are details unless a cause is named beside another part.
    """
    splits = [(each, each.why) for each in summary.contrasts if each.why]
    named = any(cause.named for _, split in splits for cause in split.causes)
    for start in range(0, len(splits), _COLUMNS):
        shown = splits[start : start + _COLUMNS]
        columns = [_cells(split, [each for _, each in shown]) for _, split in shown]
        rows = [
            [name, *(cells.get(name, "-") for cells in columns)]
            for name in (*_ROWS.values(), "in all")
            if name == "in all" or any(cells.get(name, "").strip("$0.") for cells in columns)
        ]
        names = [
            each.arm if each.control == summary.control else f"{each.arm} vs {each.control}"
            for each, _ in shown
        ]
        notes = _notes(summary, [split for _, split in splits]) if start + _COLUMNS >= len(splits) else []
        header, detail = ["Change per solved task", *names], not named or len(rows) < 3
        yield Section(f"causes:{start // _COLUMNS}", "", header, rows, 1, notes, detail)


def amount(usd: float, splits: list[Why]) -> str:
    """A part with its sign. The costs that are split set the decimals, so that a tiny part adds none."""
    sizes = [each for split in splits for each in (split.control_usd / 10, split.arm_usd)]
    digits = len(dollars(0, among=sizes).partition(".")[2])
    rounded = round(usd, digits)
    whole, _, decimals = dollars(rounded, "+" if rounded else "", exact=True).partition(".")
    return f"{whole}.{decimals.ljust(digits, '0')}"


def _cells(split: Why, among: list[Why]) -> dict[str, str]:
    cells = {_ROWS[each.kind]: "* " * each.named + amount(each.usd, among) for each in split.causes}
    return cells | {"in all": amount(split.change_usd, among)}


def _notes(summary: Summary, splits: list[Why]) -> list[str]:
    notes = ["* stands out from the noise between tasks. The other parts may be chance."]
    if not all(_has(split, "cache") for split in splits):
        notes.append(
            "Cache, context and output are not split out, since no token counts account for the cost."
        )
    if any(_has(split, "cache") and not _has(split, "price") for split in splits):
        notes.append(
            "The rows have no dollars by class, so both arms' tokens are weighed by the usual prices."
        )
    if any(arm.unpriced_trials for arm in summary.arms.values()):
        notes.append("Trials of unknown cost are left out here, each with its partner in the other arm.")
    return notes
