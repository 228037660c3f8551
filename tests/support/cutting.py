"""Command output, and a cutter applied to it."""

from tarebench.interventions import INTERVENTIONS
from tests.support.upstream import call

LOG = "\n".join(f"ERROR order {n} lost" if n % 20 == 10 else f"12:00:{n} INFO served {n}" for n in range(200))
LISTING = "\n".join([*(f"src/file{n}.py" for n in range(500)), "ls: cannot open 'x'"])


def bash(command):
    return call("bash", command=command)


def cut(kind, command, text, **settings):
    return INTERVENTIONS.build({"kind": kind, **settings}).cut(text, bash(command))
