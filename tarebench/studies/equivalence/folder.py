"""A run's folder, and grading with no model: from saved answers to rows, and from rows to the summary."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

import pandas as pd
from pydantic import ConfigDict

from tarebench.analysis.migration import Rules, analyse_cases
from tarebench.analysis.migration.rows import KEY
from tarebench.core.endings import Ending
from tarebench.core.errors import InputError
from tarebench.core.experiment import Trial
from tarebench.core.ladder import Facts
from tarebench.core.models import Json, Stored
from tarebench.core.records import Call
from tarebench.core.text import count
from tarebench.store import Run
from tarebench.store.rows import Rows, json_lines
from tarebench.studies.equivalence.cases import Decision
from tarebench.studies.equivalence.records import Answer, EquivalenceManifest
from tarebench.studies.equivalence.views import VIEWS


class CaseRow(Stored):
    """One variant on one case, once: the columns that `tarebench migration` reads, and no content."""

    model_config = ConfigDict(extra="allow")

    variant: str
    case_id: str
    rep: int
    held_out: bool


def frame(rows: list[CaseRow]) -> pd.DataFrame:
    found = pd.DataFrame([row.model_dump(exclude={"version"}) for row in rows])
    found = found.reindex(
        columns=list(dict.fromkeys([*KEY, "held_out", "model", "effort", "status", *found]))
    )
    if found.duplicated(KEY).any():
        raise InputError("rows.jsonl has two rows for one variant, case and repeat.")
    return found


class Folder:
    def __init__(self, path: Path) -> None:
        self.run = Run(path)
        self.answers = Rows(path / "answers.jsonl", Answer)

    @cached_property
    def manifest(self) -> EquivalenceManifest:
        return self.run.read_manifest(EquivalenceManifest)

    def save(self, manifest: EquivalenceManifest) -> None:
        self.run.write_json("manifest.json", manifest.model_dump(mode="json"))
        self.manifest = manifest

    def grade(self) -> Json:
        """Write the rows and the summary anew."""
        rows = self.rows()
        summary = self.summary(rows=rows)
        self.run.write("rows.jsonl", json_lines(rows))
        self.run.write_json("summary.json", summary)
        return summary

    def rows(self, match: str | None = None) -> list[CaseRow]:
        """From the answers. A published folder has none, and holds the rows that they gave."""
        own = self.manifest.design.analysis.match
        if self.answers.path.exists() or not (self.run.path / "rows.jsonl").exists():
            return list(self._graded(match or own))
        if match not in (None, own):
            raise InputError(f"{self.run.path} has no answers.jsonl, so it cannot be graded in another way.")
        return list(Rows(self.run.path / "rows.jsonl", CaseRow))

    def _graded(self, match: str) -> Iterator[CaseRow]:
        manifest, design = self.manifest, self.manifest.design
        trials: dict[Trial, dict[str, Answer]] = defaultdict(dict)
        refused = set()
        for answer in self.answers:
            trials[answer.trial].setdefault(answer.view, answer)
            if answer.ending.is_fault:
                refused.add((answer.trial.task, answer.trial.repeat))
        for trial, answers in sorted(trials.items(), key=lambda item: item[0].id):
            if set(answers) != set(manifest.views):
                continue
            # The incumbent's reference is its own second look, so that it too is compared with another call.
            reference = trials.get(trial.model_copy(update={"arm": design.analysis.incumbent}), {})
            case, arm = manifest.cases[trial.task], design.arms[trial.arm]
            fields: Json = {
                "variant": trial.arm,
                "model": arm.model if arm.grader == "model" else f"fake {arm.grader}",
                "effort": arm.effort or "",
                "case_id": trial.task,
                "run": case.run,
                "rep": trial.repeat,
                "held_out": case.held_out,
                "status": "refused" if (trial.task, trial.repeat) in refused else "ok",
                "simulated": manifest.upstream == "simulated" or self._simulated,
                "harness": "+".join(sorted({answer.harness for answer in answers.values()})),
                "attempts": {view: answers[view].attempt for view in manifest.views},
                "crashes": sum(answer.ending == Ending.TOOL_CRASH for answer in answers.values()),
            }
            scores = _scores(answers, reference.get("full_again") if len(design.arms) > 1 else None, match)
            yield CaseRow.model_validate(
                fields | scores | {"cost_usd": self._cost(trial, fields["attempts"])}
            )

    @cached_property
    def _calls(self) -> list[Call]:
        return list(self.run.calls())

    @cached_property
    def _simulated(self) -> bool:
        return any(call.simulated for call in self._calls)

    @cached_property
    def _charged(self) -> Mapping[tuple[Trial, str, int], list[float | None]]:
        """The calls on which each attempt's answer rests. What a fault wasted is only in the spend."""
        charged = defaultdict(list)
        for call in self._calls:
            if call.answered:
                charged[call.trial, call.thread, call.attempt].append(call.cost_usd)
        return charged

    def _cost(self, trial: Trial, attempts: Mapping[str, int]) -> float | None:
        costs = [cost for asked in attempts.items() for cost in self._charged.get((trial, *asked), ())]
        return None if None in costs else math.fsum(cost or 0 for cost in costs)

    def summary(
        self,
        rules: Rules | None = None,
        explained: Mapping[str, str] | None = None,
        rows: list[CaseRow] | None = None,
    ) -> Json:
        """By other `rules` than the run's own, the result is exploratory."""
        manifest, design, calls = self.manifest, self.manifest.design, self._calls
        rules = rules or design.analysis
        table = frame(self.rows(rules.match) if rows is None else rows)
        # Whatever a row says, its cost is a sum over calls and its side is the one fixed beforehand.
        records = table.to_dict("records")
        if any(row["case_id"] not in manifest.cases or "attempts" not in row for row in records):
            raise InputError(f"{self.run.path}: rows.jsonl has a row that is not of this run.")
        table["held_out"] = [manifest.cases[row["case_id"]].held_out for row in records]
        table["cost_usd"] = [
            self._cost(Trial(task=row["case_id"], arm=row["variant"], repeat=row["rep"]), row["attempts"])
            for row in records
        ]
        progress = {
            name: {
                "planned": len(manifest.cases) * design.repeats,
                "graded": int((table.variant == name).sum()),
                "calls": sum(call.trial.arm == name for call in calls),
                "spend_usd": math.fsum(call.known_usd for call in calls if call.trial.arm == name),
            }
            for name in design.arms
        }
        simulated, lock = self._simulated, manifest.registration
        facts = {
            "experiment": manifest.experiment,
            "study": manifest.study["kind"],
            "evidence": Facts(model="simulated" if simulated else manifest.upstream).rung(),
            "registered": bool(lock and not simulated and lock.design == rules.model_dump(mode="json")),
            "imported": False,
            "complete": all(arm["graded"] == arm["planned"] for arm in progress.values()),
            "spend_usd": math.fsum(call.known_usd for call in calls),
            "unknown_calls": sum(call.cost_usd is None for call in calls),
            "spend_upper_usd": math.fsum(call.upper_usd for call in calls),
            "compressor": design.compressor["kind"],
            "progress": progress,
        }
        table, refused = table[table.status == "ok"], sorted(set(table.case_id[table.status != "ok"]))
        summary = analyse_cases(table, rules, manifest.explanations | dict(explained or {}), facts)
        summary["dropped"] = refused
        if refused:
            summary["warnings"].append(
                f"The provider refused {count(len(refused), 'case')}, which left every arm: {refused[0]}"
                + (", and others." if refused[1:] else ".")
            )
        if crashes := int(table.get("crashes", pd.Series([0])).sum()):
            summary["warnings"].append(
                f"In {count(crashes, 'view')} the compressor crashed, or made a request that was refused."
            )
        return summary


def _scores(answers: Mapping[str, Answer], reference: Answer | None, match: str) -> Json:
    """No decision is no agreement, and no sign that the control bit either."""

    def said(decision: Decision | None) -> tuple[str, str] | None:
        target = " ".join(decision.target.casefold().split()) if decision and match == "target" else ""
        return (decision.action, target) if decision else None

    chose = {name: said(answers.get(name, answers[name.removesuffix("_expand")]).decision) for name in VIEWS}
    full = chose.pop("full")
    scores = {VIEWS[name].column: bool(full and full == choice) for name, choice in chose.items()}
    scores[VIEWS["control"].column] = bool(full and chose["control"] and full != chose["control"])
    scores["decided"] = all(answer.decision for answer in answers.values())
    scores["agree_gold_act"] = full == said(answers["full"].recorded)
    if reference:
        scores["agree_ref_act"] = bool(full and full == said(reference.decision))
    return scores | {"acted_newest": answers["newest"].acted, "acted_served": answers["served"].acted}
