import io

from rich.console import Console

from tarebench.analysis import analyze, summarize
from tarebench.report.benchmark import markdown, render


def shown(summary, **settings):
    console = Console(file=io.StringIO(), width=80)
    console.print(render(summary, **settings))
    return console.file.getvalue()


def test_a_simulated_run_says_so_everywhere(writer):
    run = writer(upstream="simulated")
    run.fill(run.blocks)
    summary = summarize(run.run)
    assert "SIMULATED" in shown(summary).splitlines()[0]
    assert "SIMULATED" in markdown(summary).splitlines()[0]
    assert summary.verdict.startswith("Simulated")


def test_the_short_report_fits_a_screen_and_the_full_one_ends_with_the_verdict(writer):
    run = writer()
    run.fill(run.blocks)
    summary = summarize(run.run)
    short, full = shown(summary), shown(summary, full=True)
    assert len(short.splitlines()) <= 24
    assert " ".join(full.split()).endswith(" ".join(summary.verdict.split()))
    assert "McNemar" in full and "McNemar" not in short and "…" not in full


def test_names_stay_text(rows):
    name = "[red]\x1b[2J|<b>"
    summary = analyze(rows(tasks=8, **{name: 0.5}).assign(category=name, ending=name), "plain")
    text, page = shown(summary, full=True), markdown(summary, full=True)
    assert r"[red]\x1b[2J|<b>" in text
    assert "\x1b" not in text + page + summary.verdict
    assert r"\[red\]\\x1b\[2J\|\<b\>" in page and "<b>" not in page
