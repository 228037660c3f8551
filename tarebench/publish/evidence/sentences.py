"""What is known of a tool, in words that follow from its measurements and from nothing else."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from tarebench.analysis.verdict_text import percent, points, span
from tarebench.core.text import count, dollars, with_and
from tarebench.publish.evidence.summary import Comparison
from tarebench.publish.evidence.tools import Measurement, Tool

NO_STAKE = "no stake that we know of"
KEY = (
    "Brackets hold the range in which a run's true change probably lies. "
    "Cheaper or dearer means that this whole range is on that side of no change. "
    "Our ranges allow for the number of tools in a run, so they can be wider than the authors'. "
    "Not shown does not mean no effect: most runs are too small to see a modest one. "
    "About as many means that a loss beyond the run's margin, by default 5 tasks in 100, is ruled out. "
    "A run without costs counts only towards tasks solved."
)


def change(found: Measurement) -> str:
    return "no costs" if found.ratio.value is None else _shown(found)(found.ratio.value)


def interval(found: Measurement) -> str:
    if found.ratio.value is None:
        return ""
    return span(found.ratio, _shown(found)) if found.ours or found.ratio.high else "no interval"


def _shown(found: Measurement) -> Callable[[float], str]:
    """Authors who give whole percentages are quoted with no more digits."""
    given = (found.ratio.value, found.ratio.low, found.ratio.high)
    whole = not found.ours and all(round(ratio, 2) == ratio for ratio in given if ratio)
    return lambda ratio: _minus(percent(ratio).replace(".0%", "%") if whole else percent(ratio))


def level(found: Measurement) -> str:
    share = 1 - found.ours.alpha if found.ours else found.arm.reported and found.arm.reported.level
    return f"{share * 100:.3g}%" if share and found.ratio.value else ""


def cost_reading(found: Measurement) -> str:
    """cheaper, dearer or unclear. Empty without costs, or without an interval from the authors."""
    ratio = found.ratio
    if ratio.value is None:
        return ""
    if found.ours:
        return found.ours.cost if found.ours.cost in ("cheaper", "dearer") else "unclear"
    if ratio.low is None or ratio.high is None:
        return ""
    return "cheaper" if ratio.high < 1 else "dearer" if ratio.low > 1 else "unclear"


def _quality(ours: Comparison) -> str:
    """held, fewer or unclear. A sure loss that is also surely within the margin is held."""
    if ours.quality == "non_inferior":
        return "held"
    high = ours.solve_rate_change.high
    return "fewer" if high is not None and high < 0 else "unclear"


def solves_fewer(found: Measurement) -> bool:
    return bool(found.ours and _quality(found.ours) == "fewer")


def our_reading(found: Measurement) -> str:
    if not (ours := found.ours):
        return f"Not recomputed: {_their_totals(found)}"
    cost = {
        "cheaper": "Cheaper per solved task",
        "dearer": "Dearer per solved task",
        "unclear": "Cannot tell if it is cheaper or dearer",
        "": "The rows give no cost per solved task",
    }[cost_reading(found)]
    lost = f"{ours.margin * 100:g} in 100"
    quality = {
        "held": f"A loss of more than {lost} is ruled out",
        "fewer": "It solves fewer",
        "unclear": f"A loss of more than {lost} is not ruled out",
    }[_quality(ours)]
    shift = ours.solve_rate_change
    solved = f"It solved {ours.arm.solved:,} of {ours.pairs:,} against the control's {ours.control.solved:,}"
    allowed = f"Per 100 tasks, the true change may be {_minus(span(shift, points))}"
    return " ".join([f"{cost}.", *_one_task(ours), f"{solved}. {allowed}. {quality}."])


def _one_task(ours: Comparison) -> Iterator[str]:
    """Said only where one task moves the figure by over a fifth."""
    value, ends = ours.cost_per_solved_ratio.value, [end for end in ours.without_one_task if end]
    if value and ends:
        furthest = max(ends, key=lambda end: max(end / value, value / end))
        if max(furthest / value, value / furthest) > 1.2:
            yield f"Without one of its tasks, the change would be {_minus(percent(furthest))}."


def _their_totals(found: Measurement) -> str:
    arm, control = found.arm.reported, found.run.reported
    assert arm and control
    totals = [
        f"{each.solved:,} solved" + (f" for {dollars(each.cost_usd)}" if each.cost_usd else "")
        for each in (arm, control)
        if each.solved is not None
    ]
    text = "these are the authors' own figures."
    if len(totals) == 2:
        text += f" They report {totals[0]}, against the control's {totals[1]}."
    return text + (
        " The change is our division of those totals." if found.ratio.value and not arm.ratio else ""
    )


def label(found: Measurement, tool: Tool) -> str:
    """What tells a run from the tool's others: its version and model, and more where those are alike."""

    def parts(each: Measurement) -> list[str]:
        version = each.arm.version and f"{tool.title} {each.arm.version}"
        return [version, each.run.model, each.run.tasks, each.run.agent, each.arm.setting]

    own = parts(found)
    alike = [parts(each) for each in tool.measurements if each.folder.path == found.folder.path]
    for place in range(2, len(own)):
        alike = [each for each in alike if each[:place] == parts(found)[:place]]
        own[place] = own[place] if len({each[place] for each in alike}) > 1 else ""
    return " · ".join(filter(None, own))


def tasks(found: Measurement) -> str:
    if not (ours := found.ours):
        return found.run.tasks
    repeats = f", in {ours.pairs:,} trials with the tool" if ours.pairs > ours.tasks else ""
    return f"{ours.tasks:,} of {found.run.tasks}{repeats}"


def stake(found: Measurement) -> str:
    if not (makes := found.folder.study.makes):
        return NO_STAKE
    return "its maker" if makes == found.tool else f"makes {found.maker_of}"


def measurers(tool: Tool) -> list[str]:
    """Who measured it, and their stake."""
    names = {each.folder.study.by: stake(each) for each in tool.current or tool.measurements}
    return [f"{name} ({said})" for name, said in names.items()]


def who(tool: Tool) -> str:
    return "; ".join(measurers(tool))


def stakes(tool: Tool) -> str:
    """As `who`, without the names."""
    makers = {each.folder.study.by: each.folder.study.makes for each in tool.current or tool.measurements}
    rivals = sum(makes not in (None, tool.name) for makes in makers.values())
    others = sum(makes is None for makes in makers.values())
    parts = (
        "its maker" * (tool.name in makers.values()),
        rivals and f"{rivals} {'maker of another tool' if rivals == 1 else 'makers of other tools'}",
        others and f"{count(others, 'source')} with {NO_STAKE}",
    )
    return with_and(part for part in parts if part)


def headline(tool: Tool) -> str:
    """It rests on the runs that we recomputed. What authors alone report follows in `details`."""
    if not tool.current:
        return "Every run is superseded."
    if not (ours := [each for each in tool.current if each.ours]):
        return "We have recomputed no run."
    if not (readings := Counter(filter(None, map(cost_reading, ours)))):
        return "Its cost is not known."
    shown, runs = [word for word in ("cheaper", "dearer") if readings[word]], readings.total()
    whole = "its one recomputed run" if runs == 1 else f"{runs} recomputed runs"
    if not shown:
        text = f"Not shown to be cheaper or dearer in {whole}"
    elif runs == 1:
        text = f"{shown[0].capitalize()} in {whole}"
    else:
        text = " and ".join(f"{word} in {readings[word]}" for word in shown).capitalize() + f" of {whole}"
    if shown and _unpinned(tool, ours):
        text += f", {'not' if runs == 1 else 'none'} known to be of version {tool.facts.pinned}"
    fewer = sum(map(solves_fewer, ours))
    return f"{text}; solves fewer tasks in {count(fewer, 'run')}." if fewer else f"{text}."


def _unpinned(tool: Tool, found: Sequence[Measurement]) -> bool:
    return bool(tool.facts.pinned) and not any(map(tool.is_pinned, found))


def details(tool: Tool) -> str:
    return " ".join(detail_lines(tool))


def detail_lines(tool: Tool) -> list[str]:
    """The pinned version, what we recomputed, and what else authors report."""
    ours = [each for each in tool.current if each.ours]
    theirs = [each for each in tool.current if not each.ours and not tool.is_pinned(each)]
    recomputed = " ".join([*_costs(tool, ours), *_qualities(ours)])
    return [*pinned(tool), *filter(None, [recomputed]), *_reported(tool, theirs)]


def pinned(tool: Tool) -> Iterator[str]:
    found = [each for each in tool.current if tool.is_pinned(each) and each.ratio.value]
    for recomputed in (True, False):
        if own := [each for each in found if bool(each.ours) == recomputed]:
            makers = all(each.folder.study.makes == tool.name for each in own)
            says = "we recompute" if recomputed else "its maker reports" if makers else "testers report"
            figures = _range(own) + (_clear(own) if len(own) > 1 else "")
            arm, control = own[0].arm.reported, own[0].run.reported
            if len(own) == 1 and arm and control and arm.solved and control.solved:
                figures += f", with {arm.solved:,} tasks solved against {control.solved:,}"
            yield f"For version {tool.facts.pinned}, which tarebench pins, {says} {figures}."


def _costs(tool: Tool, ours: Sequence[Measurement]) -> Iterator[str]:
    if costed := [each for each in ours if each.ratio.value]:
        yield f"Recomputed{_versions(tool, costed)}: {_range(costed)}."


def _versions(tool: Tool, found: Sequence[Measurement]) -> str:
    if not _unpinned(tool, found):
        return ""
    return (
        ", on other versions" if all(each.arm.version for each in found) else ", on other or unknown versions"
    )


def _qualities(ours: Sequence[Measurement]) -> Iterator[str]:
    found = Counter(_quality(each.ours) for each in ours if each.ours)
    words = {"held": "about as many", "fewer": "fewer", "unclear": "can't tell"}
    if len(found) == 1:
        yield f"Tasks solved: {words[next(iter(found))]}."
    elif found:
        parts = (f"{words[key]} in {count(found[key], 'run')}" for key in words if found[key])
        yield f"Tasks solved: {', '.join(parts)}."


def _reported(tool: Tool, theirs: Sequence[Measurement]) -> Iterator[str]:
    if costed := [each for each in theirs if each.ratio.value]:
        yield f"Reported only{_versions(tool, costed)}: {_range(costed)}{_clear(costed)}."


def _clear(found: Sequence[Measurement]) -> str:
    readings = Counter(map(cost_reading, found))
    clear = [f"{readings[word]} clearly {word}" for word in ("cheaper", "dearer") if readings[word]]
    if clear:
        return f", with {with_and(clear)}"
    return ", none clearly cheaper or dearer" if len(found) == readings["unclear"] > 1 else ""


def _range(found: Sequence[Measurement]) -> str:
    """One run's figure with its interval, or the least and the greatest of several."""
    if len(found) == 1:
        return _figure(found[0])
    ordered = sorted(found, key=lambda each: each.ratio.value or 0)
    return f"{change(ordered[0])} to {change(ordered[-1])} across {len(found)} runs"


def _figure(found: Measurement) -> str:
    return f"{change(found)} ({interval(found)})"


def _minus(text: str) -> str:
    return text.replace("-", "−")
