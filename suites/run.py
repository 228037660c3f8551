"""`python -m suites.run ARGS` is `tarebench run ARGS`."""

import sys

from tarebench.cli import main

if __name__ == "__main__":
    raise SystemExit(main(["run", *sys.argv[1:]]))
