import io

import pytest
from rich.console import Console

from tarebench.core.text import dollars
from tarebench.report.document import Document, Section
from tarebench.report.html import to_html
from tarebench.report.markdown import to_markdown


def to_text(document):
    console = Console(file=io.StringIO(), width=80)
    console.print(document)
    return console.file.getvalue()


REPORT = Document(
    sections=[
        Section("arms", "Arms", ["Arm", "Cost"], [["plain", "1.50"]], notes=["At list prices"]),
        Section("lines", rows=[["Budget", "None is set"]], labels=2),
        Section("empty", "Never shown", ["Arm"], [], notes=["Nor is this"]),
        Section("checks:0", "Cross-checks", ["Check", "p"], [["McNemar", "0.25"]], detail=True),
    ],
    notes=["8 tasks"],
)


@pytest.mark.parametrize("render", [to_text, to_markdown, to_html])
def test_each_layout_shows_the_same_sections(render):
    full, brief = render(REPORT), render(REPORT.brief())
    for text in ("Arms", "plain", "1.50", "At list prices", "None is set", "8 tasks"):
        assert text in full and text in brief
    assert "McNemar" in full and "McNemar" not in brief
    assert "Never shown" not in full and "Nor is this" not in full


def test_a_section_is_found_by_its_id_or_its_kind():
    assert [each.id for each in REPORT.find("checks", "arms", "empty")] == ["arms", "checks:0"]
    assert REPORT.find("checks:0") == REPORT.find("checks") and not REPORT.find("checks:1")


@pytest.mark.parametrize(
    ("render", "shown"),
    [
        (to_text, r'[red]\x1b<b>"'),
        (to_markdown, r'\[red\]\\x1b\<b\>"'),
        (to_html, r"[red]\x1b&lt;b&gt;&#34;"),
    ],
)
def test_every_part_stays_text(render, shown):
    name = '[red]\x1b<b>"'
    section = Section(name, name, [name, name], [[name, name]], notes=[name])
    text = render(Document(name, [section], [name], [name], name))
    assert text.count(shown) >= 7 and "\x1b" not in text
    assert render is to_text or "<b>" not in text


@pytest.mark.parametrize(
    ("amount", "options", "text"),
    [
        (None, {}, "unknown"),
        (0, {}, "$0.00"),
        (1234.5, {}, "$1,234.50"),
        (0.384, {}, "$0.3840"),
        (-0.0012344, {}, "-$0.001234"),
        (-1e-12, {}, "$0.000000"),
        (2, {"sign": "+"}, "+$2.00"),
        (0.125, {"exact": True}, "$0.125"),
        (500, {"exact": True}, "$500.00"),
    ],
)
def test_a_dollar_amount(amount, options, text):
    assert dollars(amount, **options) == text


@pytest.mark.parametrize(
    "texts", [["$12.00", "$0.50", "$0.00"], ["$0.3840", "$0.0045", "$0.0000"], ["$3.000200", "$0.000200"]]
)
def test_amounts_that_are_read_together_have_the_same_decimals(texts):
    amounts = [float(text[1:]) for text in texts]
    assert [dollars(amount, among=amounts) for amount in amounts] == texts
