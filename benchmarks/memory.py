"""Time and peak memory of a run whose task has a large repository.

python benchmarks/memory.py [MEGABYTES [SANDBOX]]

Half of the repository is one file, and half is files of 50 kB, all of random bytes. Four simulated trials run
at once. The memory is the peak of the largest process, which in a local sandbox may be the agent's.
"""

import random
import sys
import tempfile
from pathlib import Path

from support.timing import timed

from tarebench.tasks import new


def main(megabytes: str = "500", *sandboxes: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        new.from_template(task := Path(scratch, "task"))
        (data := task / "repo/data").mkdir()
        generator = random.Random(0)
        with (data / "large").open("wb") as large:
            for number in range(int(megabytes) * 10):
                large.write(generator.randbytes(50_000))
                (data / str(number)).write_bytes(generator.randbytes(50_000))
        for sandbox in sandboxes or ("local", "docker"):
            fixed = "+experiment=quickstart arms.truncate=null repeats=2 workers=4"
            own = f"suite.path={task}", f"sandbox={sandbox}", f"out={scratch}/{sandbox}"
            timed(f"{megabytes} MB, sandbox={sandbox}", "run", *fixed.split(), *own)


if __name__ == "__main__":
    main(*sys.argv[1:])
