"""A user's page template that calls what the first release's own pages called."""

import json
from pathlib import Path

from tarebench.core.installed import shipped
from tarebench.publish.site import render_page

TEMPLATE = """{% extends "result.html" %}{% block body %}
{{ ui.section(s, tables(s)["Arm"]) }}{{ ui.section(s, tables(s)["Contrast"]) }}
{{ ui.source(page, s.cite(notes(s) | join(" "))) }}
{% endblock %}"""


def test_a_template_still_finds_tables_by_title_and_the_notes(project):
    Path("mine.html").write_text(TEMPLATE)
    summary = json.loads(Path("runs/finished/summary.json").read_text())
    page = render_page(Path("mine.html"), summary, "Mine")
    assert all(text in page for text in (">Solved</th>", ">Decision</th>", "Simulated spend"))


def test_a_template_still_shows_the_tables_that_a_summary_stores(tmp_path):
    template = tmp_path / "mine.html"
    template.write_text("{% for table in s.tables %}{{ ui.section(table, table.raw) }}{% endfor %}")
    summary = json.loads(shipped("results/holdout_montecarlo/2026-12-25/summary.json").read_text())
    page = render_page(template, summary, "Mine")
    assert page.count("<table>") == 3 and ">12,251<" in page
