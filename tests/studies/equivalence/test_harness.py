"""The harness's version changes when its behaviour does, and only then."""

import json

from tarebench.core.models import digest
from tarebench.studies.equivalence import harness
from tarebench.wire.tags import TAG
from tests.support.upstream import call, message

BEHAVIOUR = {"b09a02fec753": "243876d79fb5"}
"""For each version, a hash of the requests and decisions below. To change them, raise harness.REVISION."""


def test_a_version_always_sends_the_same_requests_and_reads_the_same_decisions(study, upstream):
    def answer(request):
        """Prose or a bad call first, so that both kinds of reminder are sent."""
        if harness.prompts()["reminder"][:20] in str(request["messages"][-1]):
            return message(call("decide", action="respond", target="them"))
        return message() if len(request["tools"]) == 1 else message(call("decide", action="no such action"))

    upstream.answer = answer
    settings = ("budget_usd=50", "exploratory=true", "model=claude-haiku-5-5", "effort=low")
    result = study(*upstream.paid, *settings, "suite.held_out=1", limit=3)
    sent = sorted(TAG.sub("", json.dumps(seen["body"], sort_keys=True)) for seen in upstream.seen)
    assert len(sent) == 3 * 7 * 2 and all(row["decided"] for row in result.rows)
    decided = sorted((row["case_id"], row["self_consist_act"], row["trunc_detect"]) for row in result.rows)
    assert digest([sent, decided])[:12] == BEHAVIOUR[harness.version()]


def test_another_prompt_or_revision_is_another_version(monkeypatch):
    released = harness.version.__wrapped__()
    monkeypatch.setattr(harness, "REVISION", 2)
    revised = harness.version.__wrapped__()
    monkeypatch.setattr(harness, "REVISION", 1)
    monkeypatch.setitem(harness.prompts(), "reminder", "Decide.")
    assert len({released, revised, harness.version.__wrapped__()}) == 3
