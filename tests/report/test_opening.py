import json

from tarebench.cli.output import show
from tarebench.report import migration
from tarebench.report.document import Document, Opening, Section
from tarebench.report.html import to_html
from tarebench.report.markdown import to_markdown

COMMAND = "tarebench run " + " ".join(f"arms.a_{number}.model='<b> $x'" for number in range(12))
REPORT = Document(
    "demo",
    [Section("arms", "", ["Arm"], [["plain"]])],
    opening=Opening(["Adopt <b>\x1b[2J."], what_next=["Run this:", COMMAND]),
)


def test_the_opening_comes_first_as_text_and_an_empty_part_has_no_label(capsys):
    show(None, REPORT, as_json=False)
    for text in (capsys.readouterr().out, to_markdown(REPORT), to_html(REPORT)):
        assert text.index("What to do") < text.index("What next") < text.index("Arm")
        assert "Why" not in text and "\x1b" not in text
    assert "<b>" not in to_html(REPORT) and r"Adopt \<b\>" in to_markdown(REPORT)


def test_a_long_command_can_be_copied_whole(capsys):
    show(None, REPORT, as_json=False)
    for text in (capsys.readouterr().out, to_markdown(REPORT)):
        assert COMMAND in [line.strip() for line in text.splitlines()]


def test_a_migration_report_opens_with_its_verdict(pytestconfig):
    path = pytestconfig.rootpath / "results/distil_model_migration/tau-bench/summary.json"
    summary = json.loads(path.read_text())
    first = to_markdown(migration.document(summary)).split("\n\n")[1]
    assert first == f"**{summary['verdict'].splitlines()[0]}**"
