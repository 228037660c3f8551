"""Checking a published summary against its rows, under the rules by which it was reached."""

from collections.abc import Iterator

from tarebench.core.errors import InputError
from tarebench.core.models import Json
from tarebench.publish import fields
from tarebench.publish.checkin import derived, study_of
from tarebench.publish.compare import mismatches
from tarebench.publish.findings import Findings
from tarebench.publish.results import PublishedResult
from tarebench.publish.wording import misstatements, without_prose
from tarebench.studies import Study


def check_summary(result: PublishedResult, found: Findings) -> None:
    study, stored, place = study_of(result.path), result.summary, result.path / "summary.json"
    try:
        today = study.recompute(result.path)
        summary = under_own_rules(result, study, today)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError) as error:
        # A study trusts rows that a run wrote. Edited ones may fit their schema and not their manifest.
        raise InputError(f"no summary can be computed from its rows and manifest: {error!r:.120}") from None
    had = fields.first(study.kind) | set(result.publication.added_fields)
    then = fields.without_later(summary, stored, had)
    problems = list(mismatches(without_prose(stored), without_prose(then), "the rows give", exact=True))
    if not problems and isinstance(stored.get("verdict"), str):
        problems += misstatements(stored["verdict"], summary)
    found.fail_all(place, problems)
    renew = f"`tarebench publish {result.path}` rewrites it"
    if corrected := correction(summary, today):
        found.corrections.append(f"{result.path} was analysed by older rules. {corrected} {renew}.")
    elif not problems and (other := next(mismatches(stored, then, "this release writes"), None)):
        found.notes.append(f"{place} is worded otherwise than by this release, and {renew}: {other}")
    facts = derived(study, summary)
    if result.publication.status == "superseded":
        del facts["status"]
    stated = result.publication.model_dump(include=set(facts))
    found.fail_all(result.path / "publication.json", mismatches(stated, facts, "the rows give"))


def under_own_rules(result: PublishedResult, study: Study, today: Json) -> Json:
    """The summary that the rows give by the stored verdict's rules. `today` is what they give by today's."""
    rules = _older_rules(result.summary, today)
    return today | study.recompute_under(result.path, rules) if rules else today


def correction(older: Json, today: Json) -> str:
    """The readings that today's rules change, and today's verdict. Empty if they change none."""
    if older is today or not (changed := "; ".join(_changed_readings(older, today))):
        return ""
    return f"By today's, {changed}. {' '.join(today['verdict'].splitlines())}"


def _older_rules(stored: Json, today: Json) -> int | None:
    """The number of the stored verdict's rules, where a study numbers them and they are not today's."""
    rules, latest = stored.get("rules", 1), today.get("rules")
    return rules if type(rules) is int and type(latest) is int and 1 <= rules < latest else None


def _changed_readings(older: Json, today: Json) -> Iterator[str]:
    was, now = _readings(older), _readings(today)
    return (f"{name} is {now.get(name)}, not {was[name]}" for name in was if was[name] != now.get(name))


def _readings(summary: Json) -> Json:
    found = {name: summary.get(name) for name in ("evidence", "complete", "stopped_at_look")}
    for each in summary.get("contrasts", ()):
        pair = f"{each['arm']} against {each['control']}"
        found |= {f"{name} of {pair}": each[name] for name in ("cost", "quality")}
        found[f"the finding for {pair}"] = "a saving" if each["saves"] else "no saving"
    for each in summary.get("gates", ()):
        found[f'the gate "{each["name"]}" for {each["arm"]}'] = each["status"]
    return found
