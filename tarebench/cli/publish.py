"""The command `publish`: copy a run into the results."""

import json
import re
from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from tarebench.analysis.imported import analyze_sources
from tarebench.cli.options import add_json
from tarebench.cli.pinned import add_file_sources, file_sources
from tarebench.cli.tables import add_format, design_of, table_format
from tarebench.core.design import Design
from tarebench.core.errors import InputError
from tarebench.core.installed import user_folders
from tarebench.core.ladder import Facts
from tarebench.core.models import validate
from tarebench.core.text import plain
from tarebench.importers import Pricer, Source, read_trials
from tarebench.publish.checkin import Labels, publish, refresh
from tarebench.publish.evidence.check import publish_studies
from tarebench.publish.evidence.studies import studies_in
from tarebench.publish.results import Credit, PublishedResult
from tarebench.store import Run
from tarebench.studies.table import TableStudy

_OF_TABLES = ("control", "margin", "design", "real_model", "real_tasks", "concurrent_control")


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="+",
        metavar="RUN",
        help="a run's folder; rows from elsewhere, as `analyze` takes them; a result to bring up to date; "
        "or evidence/, or a study in it",
    )
    parser.add_argument(
        "--results", type=Path, default=Path("results"), metavar="DIR", help="default: results"
    )
    parser.add_argument("--experiment", metavar="NAME", help="default: the run's own, or the file's name")
    parser.add_argument("--name", metavar="NAME", help="of this run in the results (default: its day)")
    parser.add_argument("--title", metavar="TEXT")
    parser.add_argument("--note", metavar="TEXT", help="what a reader must know that the rows do not say")
    parser.add_argument("--rerun", metavar="COMMAND", help="default: the command that began the run")
    parser.add_argument("--supersedes", metavar="NAME", help="an earlier run of the experiment")
    add_file_sources(parser)
    add_json(parser)

    outside = parser.add_argument_group("other people's rows")
    outside.add_argument("--credit", metavar="AUTHORS")
    outside.add_argument("--source", metavar="ADDRESS", help="where they published the rows")
    outside.add_argument("--licence", "--license", metavar="NAME", help="such as MIT")
    outside.add_argument("--licence-file", "--license-file", type=Path, metavar="FILE", help="its text")

    table = parser.add_argument_group("analysing rows from elsewhere", "The last three decide their rung.")
    table.add_argument("--control", metavar="ARM", help="the arm that the others are compared with")
    table.add_argument("--margin", type=float, help="the loss of solve rate to tolerate (default: 0.05)")
    table.add_argument("--design", type=Path, metavar="FILE", help="contrasts and gates, in YAML")
    table.add_argument("--real-model", action="store_true", help="a real model did the work")
    table.add_argument("--real-tasks", action="store_true", help="the tasks were not made for the purpose")
    table.add_argument(
        "--concurrent-control", action="store_true", help="the arms ran together, shuffled or in turn"
    )
    add_format(parser)


def main(args: Namespace) -> int:
    licence = args.licence_file
    if licence and not licence.is_file():
        raise InputError(f"--licence-file: there is no file {licence}.")
    texts = (args.experiment, args.name, args.title, args.note, args.rerun)
    labels = Labels(*texts, _credit(args), licence.read_bytes() if licence else None)
    source = Path(args.sources[0])
    if not (source.exists() or "=" in args.sources[0]):
        raise InputError(f"There is no file or folder {source}.")
    if studies_in(source):
        return _studies(args, labels)
    if args.download or args.copy:
        raise InputError(f"--download and --copy go with a study, and {source} holds no study.yaml.")
    if not Run(source).exists:
        result = _import(args, labels)
    elif len(args.sources) > 1:
        raise InputError(f"{source} is a run. Give it alone.")
    elif given := [name for name in _OF_TABLES if vars(args)[name]]:
        raise InputError(f"A run is analysed by its own records. Leave out --{given[0].replace('_', '-')}.")
    elif (source / "publication.json").exists():
        if args.supersedes:
            raise InputError("--supersedes goes with a run that is not yet published.")
        result = refresh(PublishedResult.at(source), labels)
    else:
        result = publish(source, args.results, labels, args.supersedes)
    publication = result.publication
    standing = "imported" if publication.imported else "registered" if result.registered else "exploratory"
    facts = [f"evidence {result.evidence}", *([] if result.evidence == "simulated" else [standing])]
    line = plain(f"Published {result.path}: {', '.join([*facts, publication.status])}.")
    data = {"path": str(result.path), "evidence": result.evidence, **publication.model_dump(mode="json")}
    print(json.dumps(data, indent=1) if args.json else line)
    return 0


def _studies(args: Namespace, labels: Labels) -> int:
    if labels != Labels() or args.supersedes or any(vars(args)[name] for name in _OF_TABLES):
        raise InputError("A study is described in its study.yaml. Give only --download or --copy with it.")
    if other := next((text for text in args.sources if not studies_in(Path(text))), None):
        raise InputError(f"{other} holds no study.yaml. Publish it apart from the studies.")
    paths = [path for text in args.sources for path in studies_in(Path(text))]
    results = paths[0].resolve().parent.parent / args.results
    written = [str(path) for path in publish_studies(paths, results, file_sources(args))]
    lines = [plain(f"Wrote {path}.") for path in written] or ["Nothing had to be written."]
    print(json.dumps({"written": written}, indent=1) if args.json else "\n".join(lines))
    return 0


def _credit(args: Namespace) -> Credit | None:
    missing = [
        f"--{name}" for name in ("credit", "source", "licence") if not (vars(args)[name] or "").strip()
    ]
    if len(missing) == 3 and not args.licence_file:
        return None
    if missing:
        raise InputError(f"Other people's rows need {' and '.join(missing)} too.")
    return Credit(authors=args.credit, source=args.source, licence=args.licence)


def _import(args: Namespace, labels: Labels) -> PublishedResult:
    first = Path(args.sources[0])
    if not labels.credit:
        raise InputError(
            f"{first} is not a run's folder. Rows from elsewhere need --credit, --source and --licence."
        )
    design = design_of(args, "control", "margin")
    sources, form = [Source.parse(text) for text in args.sources], table_format(args)
    # This refuses what `analyze` would, in the same words, and spells the control as the rows do.
    design["control"] = analyze_sources(sources, design, form, Pricer(user_folders())).control
    rows, notes = read_trials(sources, form, Pricer(user_folders()))
    for path in (source.rows for source in sources if isinstance(source.rows, Path)):
        notes = [note.replace(str(path), path.name) for note in notes]
    facts = Facts(
        model="real" if args.real_model else "unverified",
        real_tasks=args.real_tasks,
        concurrent_control=args.concurrent_control,
    )
    study = TableStudy(
        kind="table", design=validate(Design, design, "design"), facts=facts, notes=tuple(notes)
    )
    name = "_".join(re.findall(r"[A-Za-z0-9][\w.-]*", first.stem, re.ASCII))[:64] or "rows"
    with TemporaryDirectory() as scratch:
        study.keep(rows, args.experiment or name, Path(scratch))
        return publish(Path(scratch), args.results, labels, args.supersedes)
