"""The command `verify`: recompute the published results."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tarebench.cli.options import add_json
from tarebench.cli.pinned import add_file_sources, file_sources
from tarebench.core.errors import InputError
from tarebench.core.text import count, plain
from tarebench.publish.evidence.studies import is_study, studies_in
from tarebench.publish.verify import Rerun, verify


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "only", nargs="*", type=Path, metavar="RESULT", help="check only these results or studies"
    )
    parser.add_argument(
        "--results", type=Path, default=Path("results"), metavar="DIR", help="default: results"
    )
    parser.add_argument("--config-dir", type=Path, metavar="DIR", help="default: conf, beside the results")
    parser.add_argument("--rerun", action="store_true", help="also repeat the seeded offline studies")
    parser.add_argument("--sample", type=int, metavar="N", help="repeat only N cells of each study")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="chooses the sample (default: 0)")
    add_file_sources(parser)
    add_json(parser)


def main(args: Namespace) -> int:
    if args.sample is not None and args.sample < 1:
        raise InputError("--sample: give at least 1.")
    for path in filter(None, [*args.only, args.config_dir]):
        if not path.is_dir():
            raise InputError(f"There is no folder {path}.")
    args.only = [each for path in args.only for each in studies_in(path) or [path]]
    rerun = Rerun(args.sample, args.seed) if args.rerun or args.sample else None
    results = args.only[0].resolve().parent.parent if args.only else args.results
    if args.only and is_study(args.only[0]):
        results /= args.results
    found = verify(results, args.only, rerun, args.config_dir, file_sources(args)).to_dict()
    checked = ", ".join(count(number, noun) for noun, number in found["checked"].items()) or "nothing"
    lines = [*(f"FAIL {problem}" for problem in found["problems"]), *found["notes"]]
    lines += [*(f"CORRECTION {correction}" for correction in found["corrections"]), f"Checked {checked}."]
    if not found["passed"]:
        lines.append("The results do not verify.")
    elif found["corrections"]:
        lines.append(
            f"The figures match, but today's rules correct {count(len(found['corrections']), 'result')}."
        )
    else:
        partly = any(note.startswith("NOT CHECKED") for note in found["notes"])
        lines.append("Everything that was checked matches." if partly else "Everything matches.")
    # Unwrapped, so that a path can be copied.
    print(json.dumps(found, indent=1) if args.json else "\n".join(map(plain, lines)))
    return 0 if found["passed"] else 1
