"""Changes in the level of a series, by Hawkins's two-sided self-starting CUSUM."""

import math
from collections.abc import Iterator

from tarebench.stats.interval import Floats

_WARM_UP = 10
_MOST = 4.0
"""No point counts for more standard deviations than this, so that one outlier raises no alarm."""


def changes(series: Floats, k: float = 0.5, h: float = 12.0) -> Iterator[tuple[int, int]]:
    """The index at which each change most likely began, and that of its alarm. Then it starts afresh."""
    n, mean, squares, rise, fall, rising, falling = 0, 0.0, 0.0, 0.0, 0.0, 0, 0
    for index, value in enumerate(series.tolist()):
        gap = value - mean
        if n >= _WARM_UP:
            # Student's t against the earlier points, made normal by Wallace's approximation.
            df = n - 1
            t_squared = gap**2 * n / (n + 1) / max(squares / df, 1e-12)
            size = (8 * df + 1) / (8 * df + 3) * math.sqrt(df * math.log1p(t_squared / df))
            z = math.copysign(min(size, _MOST), gap)
            rising, falling = rising if rise else index, falling if fall else index
            rise, fall = max(rise + z - k, 0.0), max(fall - z - k, 0.0)
            if rise > h or fall > h:
                yield rising if rise > h else falling, index
                n, mean, squares, rise, fall = 0, 0.0, 0.0, 0.0, 0.0
                continue
        n += 1
        mean += gap / n
        squares += gap * (value - mean)
