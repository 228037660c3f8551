"""What interventions would have done to the bill of recorded runs, had every reply stayed the same."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime
from pathlib import Path

from pydantic import NonNegativeInt
from rich.console import RenderableType

from tarebench import __version__
from tarebench.core.config import Config
from tarebench.core.errors import InputError
from tarebench.core.kinds import Spec
from tarebench.core.ladder import RUNGS, Rung
from tarebench.core.models import Frozen, Json, Stored
from tarebench.core.prices import Catalog, Usage
from tarebench.core.privacy import scrub
from tarebench.importers.trajectories import Pins, Skipped, fetch, load_pins, read_trajectories
from tarebench.planning.assumptions import Assumptions
from tarebench.store import Run
from tarebench.store.rows import Rows, json_lines
from tarebench.studies import public
from tarebench.studies.base import Report, Study
from tarebench.studies.estimates.replay_report import render, verdict
from tarebench.studies.estimates.replayer import PATHS, Replayer, ReplayFigures, build
from tarebench.studies.estimates.spend import Coverage, read_spend

MAX_REQUESTS = 2000
"""In one conversation. An intervention is handed the whole history each time."""
LENGTHS = {"1–5": 5, "6–10": 10, "11–20": 20, "21–50": 50, "51–200": 200, "over 200": math.inf}
ASSUMED = (
    "Token counts are estimates, at four bytes a token. Behaviour is assumed unchanged: every reply stays "
    "as recorded, and nothing is expanded or fetched again. This is no evidence of a saving."
)


class ReplayRow(Stored):
    """One trajectory's figures, with none of its content."""

    id: str
    source: str
    requests: NonNegativeInt
    models: dict[str, int]
    unpriced: dict[str, int]
    plain: ReplayFigures
    arms: dict[str, dict[str, ReplayFigures]]


class Recorded(Frozen):
    """What the replayed runs really used, where they say."""

    calls: int
    spend_usd: float | None
    evidence: Rung
    estimated_calls: int = 0
    unpriced_calls: int = 0


class ReplayManifest(Stored):
    experiment: str
    hypothesis: str = ""
    study: Spec
    arms: dict[str, list[Spec]]
    day: date
    pins: Pins | None
    trajectories: int
    skipped: dict[str, int]
    recorded: Recorded | None
    versions: dict[str, str]
    rerun: str = ""


def replay(paths: Sequence[Path], replayer: Replayer, skipped: Skipped) -> Iterator[ReplayRow]:
    for name, specs in replayer.arms.items():
        for intervention in build(name, specs):
            intervention.check()
    for run in read_trajectories(paths, skipped):
        if len(run.steps) > MAX_REQUESTS:
            skipped["runs over the limits"] += 1
        elif (figures := replayer.replay(run)).requests:
            yield ReplayRow(id=run.id, source=run.source, **vars(figures))


def recorded(paths: Sequence[Path], rows: Sequence[ReplayRow], catalog: Catalog) -> Recorded | None:
    if not any(row.source not in ("tau-bench", "swe-agent") for row in rows):
        return None
    found, rungs = Coverage(), set[Rung]()
    for spent in read_spend(paths, catalog, Skipped()):
        found.add(spent)
        rungs.add(spent.evidence)
    if not rungs:
        # A run's transcripts without its calls do not say what played the model.
        return Recorded(calls=0, spend_usd=None, evidence="unverified")
    usd = found.to_dict()["spend_usd"]
    return Recorded(
        calls=found.calls,
        spend_usd=usd,
        evidence=min(rungs, key=RUNGS.index),
        estimated_calls=found.estimated,
        unpriced_calls=found.unpriced.total(),
    )


def summarize(
    rows: Sequence[ReplayRow], arms: Sequence[str], day: date, skipped: dict[str, int], usage: Recorded | None
) -> Json:
    if not rows:
        raise InputError(f"Nothing was replayed. A conversation may have at most {MAX_REQUESTS:,} requests.")
    groups: dict[str, list[ReplayRow]] = {label: [] for label in LENGTHS}
    models, unpriced = Counter[str](), Counter[str]()
    for row in rows:
        if {name: tuple(paths) for name, paths in row.arms.items()} != dict.fromkeys(arms, PATHS):
            raise InputError(f"The row of {row.id!r} does not hold the arms that were replayed.")
        groups[next(label for label, most in LENGTHS.items() if row.requests <= most)].append(row)
        models.update(row.models)
        unpriced.update(row.unpriced)
    whole = _total(rows, arms)
    summary = {
        "schema": 1,
        "evidence": min("B", usage.evidence, key=RUNGS.index) if usage else "B",
        "study": "replay",
        "assumed": ASSUMED,
        "day": str(day),
        "sources": dict(Counter(row.source for row in rows)),
        "models": dict(models),
        "coverage": {"calls": models.total() / max(whole["requests"], 1), "unpriced_calls": dict(unpriced)},
        "skipped": dict(skipped),
        "recorded": usage and usage.model_dump(exclude_defaults=True),
        **whole,
        "by_length": {label: _total(group, arms) for label, group in groups.items() if group},
    }
    return summary | {"verdict": verdict(summary)}


def _total(rows: Sequence[ReplayRow], arms: Sequence[str]) -> Json:
    priced = any(row.models for row in rows)

    def add(figures: list[ReplayFigures]) -> Json:
        tokens = sum((each.tokens for each in figures), Usage())
        return {
            "prompt_tokens": tokens.prompt,
            "tokens": tokens.model_dump(),
            "cost_usd": round(math.fsum(each.cost_usd for each in figures), 9) if priced else None,
            **{key: sum(getattr(f, key) for f in figures) for key in ("cache_breaks", "changed", "quotes")},
        }

    plain = add([row.plain for row in rows])

    def compared(total: Json) -> Json:
        ratios = {"token_ratio": "prompt_tokens", "cost_ratio": "cost_usd"}
        return total | {name: total[key] / plain[key] if plain[key] else None for name, key in ratios.items()}

    return {
        "trajectories": len(rows),
        "requests": sum(row.requests for row in rows),
        "plain": plain,
        "arms": {a: {p: compared(add([row.arms[a][p] for row in rows])) for p in PATHS} for a in arms},
    }


class Replay(Study):
    """A replay kept in a run's folder, so that it can be published. The config gives the arms and model."""

    paths: tuple[Path, ...] = ()
    """Local files or folders, which take the place of `pins`."""
    pins: str = "tau_bench"
    files: tuple[str, ...] = ()
    day: date | None = None
    """Whose prices to use. By default, today's."""

    def run(self, config: Config) -> Report:
        folder, catalog, arms = Run(config.folder), Catalog.load(config.conf_dirs), _arms(config)
        day, skipped = self.day or datetime.now(UTC).date(), Skipped()
        versions = {"tarebench": __version__}
        for name, specs in arms.items():
            versions |= {k: v for each in build(name, specs) for k, v in each.versions().items()}
        replayer = Replayer(arms, catalog, day, catalog.resolve(config.model))
        with folder.locked():
            folder.earlier(ReplayManifest)
            pins = None if self.paths else load_pins(self.pins).only(*self.files)
            paths = fetch(pins) if pins else [path.expanduser() for path in self.paths]
            rows = list(replay(paths, replayer, skipped))
            manifest = ReplayManifest(
                experiment=config.name,
                hypothesis=config.hypothesis,
                study=self.model_dump(mode="json"),
                arms=arms,
                day=day,
                pins=pins,
                trajectories=len(rows),
                skipped=skipped,
                recorded=recorded(paths, rows, catalog),
                versions=versions,
                rerun=config.command,
            )
            folder.write_json("manifest.json", manifest.model_dump(mode="json"))
            folder.write("rows.jsonl", json_lines(rows))
            folder.write_json("summary.json", summary := self.recompute(folder.path))
        return Report(summary, render(summary))

    def recompute(self, folder: Path) -> Json:
        manifest, rows = (
            Run(folder).read_manifest(ReplayManifest),
            list(Rows(folder / "rows.jsonl", ReplayRow)),
        )
        if len(rows) != manifest.trajectories:
            raise InputError(f"rows.jsonl has {len(rows)} rows, and its manifest {manifest.trajectories}.")
        summary = summarize(rows, list(manifest.arms), manifest.day, manifest.skipped, manifest.recorded)
        return summary | {"experiment": manifest.experiment, "credit": manifest.pins and manifest.pins.credit}

    def public(self, folder: Path) -> dict[str, bytes]:
        manifest, rows = (
            Run(folder).read_manifest(ReplayManifest),
            list(Rows(folder / "rows.jsonl", ReplayRow)),
        )
        data = manifest.model_dump(mode="json")
        data |= {"study": scrub(data["study"] | {"paths": []}), "arms": scrub(data["arms"])}
        if not manifest.pins:
            # These ids are the names of the user's files.
            rows = [row.model_copy(update={"id": str(number)}) for number, row in enumerate(rows, 1)]
        return {"manifest.json": public.document(data), "rows.jsonl": json_lines(rows)}

    def plan(self, config: Config, assumed: Assumptions) -> Report:
        return self.free(
            config, "replays recorded runs and calls no model: no trials", arms=list(_arms(config))
        )

    def render(self, summary: Json) -> RenderableType:
        return render(summary)


def _arms(config: Config) -> dict[str, list[Spec]]:
    arms = {
        name: arm["interventions"] for name, arm in config.arms.items() if arm and arm.get("interventions")
    }
    if not arms:
        raise InputError("A replay needs an arm that has interventions.")
    return arms
