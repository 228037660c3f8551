import numpy as np
import pytest
from scipy import stats

from tarebench.stats.rates import mcnemar, solve_rate_change, solve_rate_changes, wilson
from tarebench.stats.spending import levels


def change(gains, losses, repeats, **options):
    return solve_rate_change(np.array(gains), np.array(losses), np.full(len(gains), repeats), **options)


def agreeing(tasks, repeats, **options):
    return change([0] * tasks, [0] * tasks, repeats, **options)


@pytest.mark.parametrize(("successes", "trials"), [(0, 10), (7, 10), (10, 10), (210, 299)])
def test_wilson_and_mcnemar_agree_with_scipy(successes, trials):
    test = stats.binomtest(successes, trials)
    assert wilson(successes, trials)[1:] == pytest.approx(tuple(test.proportion_ci(method="wilson")))
    assert mcnemar(successes, trials - successes) == pytest.approx(test.pvalue)


def test_identical_outcomes_never_give_zero_width():
    assert agreeing(24, 1) == pytest.approx((0, -0.138, 0.138), abs=1e-3)
    assert agreeing(40, 1).low == pytest.approx(-0.088, abs=1e-3)


def test_repeats_that_agree_narrow_only_a_claim_about_these_very_tasks():
    lows = [round(agreeing(24, repeats, fixed_tasks=True).low, 3) for repeats in (2, 3, 4)]
    assert lows == [-0.082, -0.056, -0.043]
    assert agreeing(24, 50) == pytest.approx(agreeing(24, 1), abs=1e-6)


@pytest.mark.parametrize("lost", [2, 24])
def test_repeats_that_copy_a_loss_add_nothing(lost):
    once = change([0] * 24, [1] * lost + [0] * (24 - lost), 1)
    copied = change([0] * 24, [10] * lost + [0] * (24 - lost), 10)
    assert copied.low <= once.low and copied.high >= once.high


@pytest.mark.slow
@pytest.mark.parametrize("tasks", [24, 73, 150, 300])
@pytest.mark.parametrize("gain", [0, 0.02, 0.1])
def test_a_loss_at_the_margin_is_rarely_non_inferior_with_one_repeat(tasks, gain):
    """Summed over all results, so there is no simulation error."""
    claimed = 0.0
    for gains in range(tasks // 4):
        for losses in range(tasks - gains):
            place = np.arange(tasks)
            if change(1 * (place < gains), 1 * (place[::-1] < losses), 1).low <= -0.05:
                break
            rest = stats.binom.cdf([losses - 1, losses], tasks - gains, (gain + 0.05) / (1 - gain))
            claimed += stats.binom.pmf(gains, tasks, gain) * (rest[1] - rest[0])
    assert claimed <= 0.03


def test_looks_spend_the_whole_budget_and_no_more():
    assert levels(0.05, [0.5, 1]) == pytest.approx([0.0125, 0.0375])
    assert sum(levels(0.05, [0.2, 0.5, 0.9, 1], 1.5)) == pytest.approx(0.05)


@pytest.mark.parametrize(("tasks", "repeats"), [(1, 3), (6, 1), (6, 2), (30, 5)])
@pytest.mark.parametrize("fixed", [False, True])
def test_many_intervals_at_once_are_the_single_ones(tasks, repeats, fixed):
    counts = np.random.default_rng(0).multinomial(repeats, [0.1, 0.2, 0.7], (20, tasks)).astype(float)
    counts[:3] = np.eye(3)[:, None] * repeats
    gains, losses, pairs = counts[..., 0], counts[..., 1], np.full(tasks, float(repeats))
    single = [solve_rate_change(b, c, pairs, fixed_tasks=fixed) for b, c in zip(gains, losses, strict=True)]
    together = np.transpose(solve_rate_changes(gains, losses, pairs, fixed_tasks=fixed))
    assert together == pytest.approx(np.array(single), abs=1e-6)
