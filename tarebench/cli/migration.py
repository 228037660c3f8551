"""The command `migration`: decision equivalence and the migration gates."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tarebench.analysis.migration import Rules, read_rows
from tarebench.analysis.migration.rules import COMPRESSED
from tarebench.cli.options import add_config_dir, day
from tarebench.cli.output import complain
from tarebench.cli.report import write_page
from tarebench.cli.reporting import add_outputs, check_outputs, present
from tarebench.cli.tables import add_format, table_format
from tarebench.core.errors import InputError, suggest
from tarebench.core.installed import user_folders
from tarebench.core.models import Json, validate
from tarebench.importers import Pricer
from tarebench.publish.checkin import study_of
from tarebench.report import migration
from tarebench.report.document import Document
from tarebench.studies.equivalence.folder import Folder
from tarebench.studies.equivalence.imported import MigrationTable
from tarebench.studies.equivalence.study import Equivalence


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="rows (CSV, TSV or JSON lines), or a run's folder",
    )
    parser.add_argument("--incumbent", metavar="NAME", help="the variant that the others are compared with")
    parser.add_argument(
        "--metric",
        choices=COMPRESSED,
        metavar="COLUMN",
        help=f"the view on which the verdict rests: {', '.join(COMPRESSED)} (default: equiv_expand_act)",
    )
    parser.add_argument(
        "--explain",
        action="append",
        default=[],
        metavar="CANDIDATE=TEXT",
        help="why its cases differ, for the mechanism gate. A run keeps it",
    )
    parser.add_argument(
        "--cases", action="store_true", help="list all the cases that differ, for every candidate"
    )
    add_outputs(parser)

    runs = parser.add_argument_group("a run's folder", "Its saved answers are graded again, with no call.")
    runs.add_argument("--match", choices=["action", "target"], help="what two decisions must share to agree")
    runs.add_argument("--status", action="store_true", help="show only what has run")

    rows = parser.add_argument_group("rows from elsewhere")
    rows.add_argument("--date", type=day, metavar="YYYY-MM-DD", help="price tokens as of this day")
    rows.add_argument("--no-pricing", action="store_true", help="leave the cost of tokens unknown")
    add_config_dir(parser)
    rows.add_argument("--mix-harnesses", action="store_true", help="accept rows of several harness versions")
    rows.add_argument("--real-model", action="store_true", help="a real model answered, which earns rung C")
    rows.add_argument("--out", type=Path, metavar="DIR", help="keep them as a folder for `tarebench publish`")
    add_format(parser)


def main(args: Namespace) -> int:
    check_outputs(args, args.sources)
    args.full |= args.cases
    if folder := next((path for path in args.sources if path.is_dir()), None):
        if len(args.sources) > 1 or args.out or args.real_model:
            raise InputError(
                f"{folder} is analysed alone, by its own records. To join runs, name each rows.jsonl."
            )
        summary = _of_run(folder, args)
    elif args.match or args.status:
        raise InputError("--match and --status need a run's folder, which holds the answers.")
    else:
        summary = _of_rows(args)
    if args.status:
        present(args, summary["progress"], Document(sections=[migration.progress(summary)]))
    else:
        present(args, summary, migration.render(summary, everything=args.full))
    return 0


def _of_run(path: Path, args: Namespace) -> Json:
    study = study_of(path)
    if not isinstance(study, Equivalence):
        hint = f" Name {path / 'rows.jsonl'}." if isinstance(study, MigrationTable) else ""
        raise InputError(f"{path} is not a run of decision equivalence or model migration.{hint}")
    folder = Folder(path)
    own, arms = folder.manifest.design.analysis, list(folder.manifest.design.arms)
    asked = {name: value for name in ("metric", "match") if (value := vars(args)[name])}
    incumbent = _variant(args.incumbent or own.incumbent, arms)
    rules = validate(Rules, own.model_dump() | asked | {"incumbent": incumbent}, "migration")
    explained = _explanations(args.explain, arms, incumbent)
    if explained and rules == own and not (path / "publication.json").exists():
        with folder.run.locked():
            kept = folder.manifest.explanations | explained
            folder.save(folder.manifest.model_copy(update={"explanations": kept}))
            write_page(path, study.kind, folder.grade())
    summary = folder.summary(rules, explained)
    if rules != own:
        summary["warnings"].append(
            "These are not the rules that were set before the run, and nothing is saved."
        )
    return summary


def _of_rows(args: Namespace) -> Json:
    pricer = Pricer(user_folders(args.config_dir), args.date, enabled=not args.no_pricing)
    rows, notes = read_rows(args.sources, table_format(args), pricer)
    names = list(rows.variant.unique())
    if not names:
        raise InputError("No row has the status ok.")
    if not args.incumbent and len(names) > 1:
        raise InputError(f"Name the incumbent, with --incumbent NAME. {suggest('', names)}")
    versions = sorted({part for cell in rows.harness.unique() for part in (cell or "none").split("+")})
    if len(versions) > 1 and not args.mix_harnesses:
        raise InputError(
            f"The rows come from different versions of the harness: {', '.join(versions)}. "
            "If the differences cannot alter an answer, add --mix-harnesses."
        )
    if args.metric and rows[args.metric].isna().all():
        held = [view for view in COMPRESSED if rows[view].notna().any()]
        raise InputError(f"The rows hold no {args.metric}. They hold: {', '.join(held) or 'no such view'}.")
    incumbent = _variant(args.incumbent or names[0], names)
    for path in args.sources:
        notes = [note.replace(str(path), path.name) for note in notes]
    study = MigrationTable(
        kind="migration_table",
        rules=Rules(incumbent=incumbent, **({"metric": args.metric} if args.metric else {})),
        model="real" if args.real_model else "unverified",
        explanations=_explanations(args.explain, names, incumbent),
        notes=tuple(notes),
    )
    summary = study.analyse_cases(rows)
    if args.out:
        study.keep(rows, args.out)
        complain(f"The rows are kept in {args.out}")
    return summary


def _variant(name: str, known: list[str]) -> str:
    for each in sorted(known, key=name.__ne__):
        if each.casefold() == name.strip().casefold():
            return each
    raise InputError(f"There is no variant {name!r}. {suggest(name, known)}")


def _explanations(texts: list[str], known: list[str], incumbent: str) -> dict[str, str]:
    found = {}
    for name, _, text in (text.partition("=") for text in texts):
        if not text.strip() or (name := _variant(name, known)) == incumbent:
            raise InputError('Write --explain "CANDIDATE=why its cases differ".')
        found[name] = text.strip()
    return found
