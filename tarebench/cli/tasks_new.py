"""The command `tasks new`: start a task."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tarebench.cli.output import complain
from tarebench.tasks import new


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, metavar="DIR", help="the new task's folder, such as tasks/fix-login"
    )
    parser.add_argument("--from-commit", metavar="REV", help="a commit that holds a fix and its tests")
    parser.add_argument("--repo", type=Path, default=Path(), help="the repository (default: this one)")


def main(args: Namespace) -> int:
    if args.from_commit:
        hidden = new.from_commit(args.folder, args.repo, args.from_commit)
        complain(f"Wrote {args.folder}. Its hidden tests: {', '.join(hidden)}")
        complain(
            "In task.yaml, the prompt is the commit's message. Rewrite it to describe the problem and not"
        )
        complain("the fix, and name an `image` if the tests need more than Python and pytest.")
    else:
        new.from_template(args.folder)
        complain(
            f"Wrote {args.folder}, a small working task. Replace its prompt, repo/, hidden/ and solution/."
        )
    complain(f"Then: tarebench tasks check {shlex.quote(str(args.folder))}")
    return 0
