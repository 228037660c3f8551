"""`--require`: the exit code that makes a verdict a gate for CI."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable, Iterator

from tarebench.cli.output import complain
from tarebench.core.errors import InputError, suggest
from tarebench.core.models import Json
from tarebench.core.text import plain

NOT_MET = 3
_DECISIONS = {"reject": "is rejected", "trade_off": "is a trade-off", "unknown": "cannot be decided yet"}


def add_require(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--require",
        action="append",
        default=[],
        type=_requirement,
        metavar="WHAT",
        help="exit 3 unless every arm is adopted (adopt), one arm is (adopt=ARM), or every gate passes "
        "(gates); repeatable",
    )


def _requirement(text: str) -> str:
    if text in ("adopt", "gates") or (text.startswith("adopt=") and text != "adopt="):
        return text
    raise ArgumentTypeError(f"write adopt, adopt=ARM or gates, not {text!r}")


def check_possible(args: Namespace, arms: Iterable[str] | None, *, gates: bool) -> None:
    """Refuse a requirement that no result could meet. `arms` are those that get a decision, if any do."""
    if not args.require:
        return
    if arms is None:
        raise InputError("--require is for a comparison of arms on tasks, and this study is not one.")
    if "gates" in args.require and not gates:
        raise InputError("--require gates: the design has no gates. Add some, or use --require adopt.")
    known = list(arms)
    for name in (text.removeprefix("adopt=") for text in args.require if text.startswith("adopt=")):
        if name not in known:
            raise InputError(f"--require: no arm {name!r} gets a decision. {suggest(name, known)}")


def check_summary(args: Namespace, summary: Json) -> None:
    """As `check_possible`, from a result. One with no graded block lists neither contrasts nor gates."""
    if "contrasts" not in summary:
        check_possible(args, None, gates=False)
    elif summary["blocks"]:
        arms = dict.fromkeys(each["arm"] for each in summary["contrasts"] if each["primary"])
        check_possible(args, arms, gates=bool(summary["gates"]))


def exit_code(args: Namespace, summary: Json) -> int:
    """Says on standard error why each requirement that is not met is not."""
    unmet = [f"--require {text} is not met: {why}." for text in args.require for why in _unmet(text, summary)]
    for line in unmet:
        complain(plain(line))
    return NOT_MET if unmet else 0


def _unmet(requirement: str, summary: Json) -> Iterator[str]:
    if not summary["complete"]:
        yield "the run is unfinished"
    elif not summary["blocks"]:
        yield "no task was graded in every arm"
    elif requirement == "gates":
        if not summary["gates"]:
            yield "the run has no gates"
        for gate in summary["gates"]:
            if gate["status"] != "pass":
                word = "fails" if gate["status"] == "fail" else "is undecided"
                yield f'the gate "{gate["name"]}" {word} for {gate["arm"]} against {gate["control"]}'
    else:
        arm = requirement.partition("=")[2]
        judged = [each for each in summary["contrasts"] if each["primary"] and arm in ("", each["arm"])]
        if not judged:
            yield f"{arm} gets no decision"
        for each in judged:
            if each["decision"] != "adopt":
                yield f"{each['arm']} against {each['control']} {_DECISIONS[each['decision']]}"
