"""How long `tarebench analyze` takes on a CSV of simulated rows, from start to exit.

python benchmarks/analysis.py
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from support.timing import timed

SIZES = [(300, 5, 1), (50_000, 2, 1), (2000, 5, 10)]
TOKENS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_5m_tokens")


def trials(tasks: int, arms: int, repeats: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product(
        [range(tasks), range(arms), range(repeats)], names=["task", "arm", "repeat"]
    ).to_frame(index=False)
    return rows.assign(
        solved=rng.random(len(rows)) < 0.7,
        cost_usd=rng.lognormal(size=len(rows)).round(6),
        category=rows.task % 4,
        model="claude-sonnet-5-5",
        **{name: rng.integers(100, 50_000, len(rows)) for name in TOKENS},
    )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "rows.csv")
        for size in SIZES:
            for label, left_out in (("costs stated", []), ("priced from tokens", ["cost_usd"])):
                trials(*size).drop(columns=left_out).to_csv(file, index=False)
                name = "{:,} tasks × {} arms × {}".format(*size)
                timed(f"{name}, {label}", "analyze", str(file), "--control", "0", "--json")
