"""The analysis of tidy rows, which gives a summary. Our own runs and anybody's rows take this one path."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping

import numpy as np
import pandas as pd

from tarebench.analysis import gates
from tarebench.analysis.arms import describe
from tarebench.analysis.as_billed import AsBilled, Views, imported_bills
from tarebench.analysis.contrast import Mask, Paired, compare, confirmed, effects
from tarebench.analysis.cost_change import cost_change
from tarebench.analysis.decision import solve_rate_range, with_decisions
from tarebench.analysis.secondary import composed, policies
from tarebench.analysis.summary import RULES, Contrast, Effect, GateResult, Summary
from tarebench.analysis.table import ACTIONS, SERVED, USES, Blocks, column, pair, tidy
from tarebench.analysis.verdict_text import with_verdict_text
from tarebench.core.design import Design, Pair
from tarebench.core.endings import Ending
from tarebench.core.errors import InputError, suggest
from tarebench.core.models import validate
from tarebench.core.text import count
from tarebench.stats.spending import levels

MAX_ARMS = 50
MAX_CATEGORIES = 30

Attribution = Callable[[Blocks, Pair], Mask | None]
"""In which blocks what sets two arms apart was at work, or None if that is not recorded."""
Others = dict[Pair, tuple[Views, list[Effect | None]]]
"""Each contrast's further analyses: their blocks, and the effect in each."""


def analyze(
    rows: pd.DataFrame,
    control: str | None = None,
    design: Design | None = None,
    *,
    seed: int = 0,
    rules: int = RULES,
) -> Summary:
    """The verdict on rows from elsewhere, one per trial. They are marked imported and unverified.

    Name the `control`, or give a `design`. These columns are read, and only the first three are needed:

    - `task`, `arm`: labels.
    - `solved`: true or false, 1 or 0. NA is no grade, which takes the block out of every arm.
    - `cost_usd`: all that the trial cost. NA is unknown, never zero, and then lies between `cost_low_usd`
      (by default 0) and `cost_high_usd` (by default the dearest trial of the two arms).
    - `repeat`: a label. A block is one task and repeat across all arms.
    - `category`: of the task.
    - `ending`: a label. One of the faults in `Ending` is no grade, whatever `solved` says. With no
      grade, one that names the provider or the tool, such as `api_error`, is a failure as billed.
    - `acted`: how often the intervention acted. If it is 0 all through two arms, their gap is not
      attributable. Without it, the arms are taken to differ as their names say.
    - `input_tokens`, `output_tokens`, `cache_read_tokens`, `cache_write_5m_tokens`,
      `cache_write_1h_tokens`, and their dollars: `input_usd` and so on.
    - `turns`, `seconds`, `latency_s` (summed over turns), `rate_limit_errors`, `reworked`, and
      `warm_start` (whether the first call read from a cache).
    - For a design with `tiers`: `looked_unfinished` (by a signal that the agent can see) and `routed_here`.
    - `forked`, of coupled arms: 0 for the control's trial or a copy of it, 1 for one with only its start.
    - `served:MODEL`: turns answered by that model. `actions:KIND`: how often that intervention acted.
    - `uses:NAME`: the model's calls to an MCP server, a plug-in or a skill. NA where it was not loaded.

    >>> analyze(pd.read_csv("rows.csv"), control="plain").verdict
    """
    table = tidy(rows)
    arms = sorted(table.arm.unique())
    if not 2 <= len(arms) <= MAX_ARMS:
        raise InputError(f"The rows hold {count(len(arms), 'arm')}; a comparison takes 2 to {MAX_ARMS}.")
    if design is None:
        if control is None:
            raise InputError(f"Name the control arm. {suggest('', arms)}")
        design = Design(control=str(control))
    elif control is not None:
        design = validate(Design, dict(design) | {"control": str(control)}, "design")
    if absent := design.arms() - set(arms):
        name = min(absent)
        raise InputError(f"The rows have no arm {name!r}. {suggest(name, arms)}")
    faults = {arm: Counter[str]() for arm in arms}
    ungraded = table[table.solved.isna()]
    for arm, ending in zip(ungraded.arm, ungraded.ending, strict=True):
        faults[arm][ending or "no_grade"] += 1
    # Rows carry no running order, so a design with looks is analysed at its last.
    alpha = levels(design.alpha, [*design.looks, 1.0], design.spending)[-1]
    summary = analyse_blocks(table, arms, design, alpha, _recorded, faults, seed, rules)
    if not summary.blocks:
        raise InputError(_why_unpaired(table, design.control))
    return with_verdict_text(with_decisions(_doubting_absences(summary, table)))


def _doubting_absences(summary: Summary, table: pd.DataFrame) -> Summary:
    """An export may leave out an arm's failures. Quality stands only if those could not be the story."""
    contrasts, warnings = list(summary.contrasts), list(summary.warnings)
    by_block = table.set_index(["task", "repeat"])
    for place, contrast in enumerate(contrasts):
        control = by_block[by_block.arm == contrast.control].solved.dropna()
        absent = control[~control.index.isin(by_block.index[by_block.arm == contrast.arm])]
        gained = contrast.only_arm_solved - contrast.only_control_solved - absent.sum()
        worst = gained / (contrast.pairs + len(absent))
        if worst < solve_rate_range(contrast)[0]:
            # A break-even would understate the loss.
            contrasts[place] = contrast = contrast.model_copy(update={"cost_per_trial_change_usd": None})
        if contrast.quality == "non_inferior" and worst < -summary.margin:
            contrasts[place] = contrast.model_copy(update={"quality": "inconclusive", "saves": False})
            warnings.append(
                f"{contrast.arm} has no row for {count(int(absent.sum()), 'trial')} that {contrast.control} "
                "solved. As failures they would pass the margin, so quality is inconclusive. Add those rows, "
                "or remove those tasks from every arm."
            )
    return summary.model_copy(update={"contrasts": tuple(contrasts), "warnings": tuple(warnings)})


def analyse_blocks(
    table: pd.DataFrame,
    arms: list[str],
    design: Design,
    alpha: float,
    attribution: Attribution,
    faults: Mapping[str, Mapping[str, int]],
    seed: int,
    rules: int = RULES,
    bills: pd.DataFrame | None = None,
) -> Summary:
    """A summary without its verdict, at the level `alpha`. Its provenance and spend are the rows' own.

    A run has `bills`, as `analysis.as_billed` describes them. Those of imported rows follow from the rows.
    """
    if not 1 <= rules <= RULES:
        raise InputError(f"This version of tarebench knows rules 1 to {RULES}, not {rules}.")
    arms = [design.control, *(arm for arm in arms if arm != design.control)]
    blocks, dropped = pair(table, arms)
    found = sorted(name for name in blocks.first.category.unique() if name)
    categories = found if len(found) <= MAX_CATEGORIES else []
    primary = design.primary(arms)
    pairs = [*primary, *(Pair(arm=arm, control=design.control) for arm in arms[1:])]
    pairs += [gated for gate in design.gates for gated in design.gated(gate, arms)]
    contrasts = {
        each: compare(
            blocks,
            each,
            design,
            alpha=alpha / len(primary) if each in primary else alpha,
            primary=each in primary,
            acted=attribution(blocks, each),
            categories=categories,
            seed=seed,
        )
        for each in dict.fromkeys(pairs if len(blocks.first) else ())
    }
    described = {
        arm: describe(rows, faults.get(arm, {}), categories, design.alpha)
        for arm, rows in blocks.arms.items()
    }
    others: Others = dict.fromkeys(contrasts, (Views(), []))
    if rules > 1:
        own = imported_bills(table) if bills is None else bills
        billed = AsBilled(table, own, blocks, stand_ins=bills is not None)
        for arm, seen in described.items():
            described[arm] = seen.model_copy(update={"as_billed": billed.describe(arm)})
        for each, contrast in contrasts.items():
            views = billed.views(each)
            others[each] = views, effects(views, each, contrast.alpha, design, seed)
            contrasts[each] = confirmed(contrast, others[each][1], design.margin)
    for each in contrasts.keys() & primary:
        change = cost_change(blocks, others[each][0], contrasts[each], seed)
        contrasts[each] = contrasts[each].model_copy(update={"cost_per_trial_change_usd": change})
    results = tuple(_gates(blocks, design, contrasts, others, attribution, seed)) if contrasts else ()
    spend, unknown = float(table.cost_usd.sum()), int(table.cost_usd.isna().sum())
    return Summary(
        rules=rules,
        evidence="unverified",
        imported=True,
        spend_usd=spend,
        unknown_calls=unknown,
        spend_upper_usd=None if unknown else spend,
        control=design.control,
        margin=design.margin,
        alpha=design.alpha,
        tasks=blocks.first.task.nunique(),
        blocks=len(blocks.first),
        arms=described,
        contrasts=tuple(_voided(contrast, results) for contrast in contrasts.values()),
        gates=results,
        policies=tuple(policies(blocks, design.tiers)) if design.tiers and contrasts else (),
        composition=composed(blocks, design, design.composition)
        if design.composition and contrasts
        else None,
        dropped=tuple(dropped),
        warnings=tuple(_warnings(blocks, design, found)) if contrasts else (),
    )


def _gates(
    blocks: Blocks,
    design: Design,
    contrasts: Mapping[Pair, Contrast],
    others: Others,
    attribution: Attribution,
    seed: int,
) -> Iterator[GateResult]:
    for gate in design.gates:
        for each in design.gated(gate, blocks.arms):
            part, whole = blocks.within(gate.categories, each.arm, each.control), contrasts[each]
            effect = Paired(part, each, seed).effect(whole.alpha, design) if gate.categories else whole
            acted = attribution(part, each) if effect.tasks else None
            views, found = others[each]
            if gate.categories:
                found = effects(views.within(gate.categories, each), each, whole.alpha, design, seed)
            attributable = acted is None or bool(acted.any())
            yield gates.evaluate(gate, each, effect, attributable, [other for other in found if other])


def _voided(contrast: Contrast, results: tuple[GateResult, ...]) -> Contrast:
    names = tuple(g.name for g in results if g.voids and g.arm == contrast.arm and g.status != "pass")
    return contrast.model_copy(update={"saves": False, "voided_by": names}) if names else contrast


def _recorded(blocks: Blocks, each: Pair) -> Mask | None:
    arm, control = (column(blocks.arms[name], "acted") for name in (each.arm, each.control))
    return None if np.isnan(arm).all() else np.asarray((arm > 0) | (control > 0))


def _warnings(blocks: Blocks, design: Design, categories: list[str]) -> Iterator[str]:
    for arm, rows in blocks.arms.items():
        if warm := int((rows.warm_start > 0).sum()):
            yield (
                f"In {count(warm, 'trial')} of {arm}, the first call read from a cache that another trial "
                "had written, so the arm looks cheaper than it is."
            )
        if astray := int(((rows.claimed_cost_usd - rows.cost_usd).abs() > 0.01 * rows.cost_usd).sum()):
            yield f"In {count(astray, 'trial')} of {arm}, the agent's own cost is over 1% from the meter's."
        if ACTIONS + "plan_model" in rows and (unplanned := int((rows[ACTIONS + "plan_model"] == 0).sum())):
            served = (name for name in rows.columns if name.startswith(SERVED) and rows[name].any())
            yield (
                f"In {count(unplanned, 'trial')} of {arm}, the agent never planned on its plan_model. "
                f"The arm was served by {', '.join(served).replace(SERVED, '') or 'no model'}."
            )
        for name in sorted(name for name in rows.columns if name.startswith(USES) and rows[name].max() == 0):
            yield (
                f"In {arm}, the model never used {name.removeprefix(USES)}. The figures show what it costs "
                "to have it loaded, and not what using it would do."
            )
        if crashed := int(rows.ending.isin([Ending.AGENT_CRASH, Ending.TOOL_CRASH]).sum()):
            yield f"The agent or a tool crashed in {count(crashed, 'trial')} of {arm}, which still count."
        if denied := int((rows.claimed_denied_calls > 0).sum()):
            yield f"In {count(denied, 'trial')} of {arm}, the agent's own rules denied a tool call."
        unknown = int(rows.cost_usd.isna().sum())
        if 0 < unknown < len(rows):
            yield (
                f"The cost of {count(unknown, 'trial')} of {arm} is unknown. Cost ratios leave those blocks "
                "out, and their intervals are widened to allow for them."
            )
        if idle := int((rows.turns == 0).sum()):
            yield f"No call was answered in {count(idle, 'trial')} of {arm}. An early crash is no saving."
        if not unknown and not rows.cost_usd.any():
            yield f"Every trial of {arm} cost nothing, so no ratio is tested. Leave an unknown cost empty."
    if len(categories) > MAX_CATEGORIES:
        yield f"There are over {MAX_CATEGORIES} categories, so results are not split by category."
    known = {name.casefold() for name in categories}
    for gate in design.gates:
        for name in gate.categories:
            if name.casefold() not in known:
                yield f"The gate {gate.name!r} names the category {name!r}, in which no task was graded."


def _why_unpaired(table: pd.DataFrame, control: str) -> str:
    graded = table[table.solved.notna()]
    ours = graded[graded.arm == control]
    for arm in dict.fromkeys([control, *table.arm.unique()]):
        theirs = graded[graded.arm == arm]
        if theirs.empty:
            return f"No row of the arm {arm!r} has a grade."
        if not theirs.task.isin(ours.task).any():
            return f"The arms {arm!r} and {control!r} share no task. Check that they name tasks alike."
        if theirs.merge(ours[["task", "repeat"]]).empty:
            return f"The arms {arm!r} and {control!r} share no repeat of a task. Number their repeats alike."
    return "No task has a grade in every arm. Analyze the arms that share tasks on their own."
