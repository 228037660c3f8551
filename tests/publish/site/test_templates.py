import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tarebench.core.installed import shipped
from tarebench.publish.site import PageError, render_page, templates
from tarebench.publish.site.axis import Axis
from tarebench.publish.site.pages import document_page
from tarebench.report.document import Document

SUMMARY = {
    "evidence": "C",
    "spend_usd": 15.25,
    "lost": None,
    "ratio": {"value": 0.8, "low": None, "high": 0.9},
    "compressors": {"<i>items</i>": {"cost_usd": 2.5}},
}


@pytest.fixture
def page(tmp_path):
    def render(source, summary=SUMMARY):
        (tmp_path / "page.html").write_text(source)
        return render_page(tmp_path / "page.html", summary, "A page")

    return render


def test_a_figure_carries_its_rung_and_its_key_and_is_no_link(page):
    assert page("{{ s.spend_usd | usd }}") == (
        '<span class="figure" data-rung="C" title="Rung C: summary.json, spend_usd">$15.25</span>'
    )


def test_an_unknown_figure_is_never_shown_as_zero(page):
    assert re.findall(">([^<]+)</span>", page("{{ s.lost | usd }}{{ s.ratio | change }}")) == [
        "unknown",
        "-20.0% (at most -10.0%)",
    ]


@pytest.mark.parametrize(
    "source", ["{{ s.spend | usd }}", "{% if s.spend %}{% endif %}", "{{ s.spend | default(0) }}"]
)
def test_a_missing_key_fails_and_is_named(page, source):
    with pytest.raises(PageError, match=r"page\.html.*no 'spend'.*spend_usd"):
        page(source)


@pytest.mark.parametrize(
    "typed",
    ["saves 20%", "20.5 %", "$4", "$.50", "3 points", "9 per cent", "{{ '20%' }}", "{{ 20 }}%", "${{ 4 }}"],
)
def test_a_typed_figure_fails_with_its_line(page, typed):
    with pytest.raises(PageError, match=r"page\.html, line 2: .* is a typed figure"):
        page(f"{{% if false %}}\n{typed}{{% endif %}}")


@pytest.mark.parametrize("source", ["{{ 0.2 | percent }}", "{{ s.spend_usd.raw * 2 }}"])
def test_a_number_that_was_not_looked_up_fails(page, source):
    with pytest.raises(PageError, match="not looked up"):
        page(source)


def test_a_page_cannot_ask_for_a_higher_rung_than_its_rows(page):
    assert page("{{ s.needs('C') }}{{ s.needs('A') }}fine") == "fine"
    with pytest.raises(PageError, match=r"asks for rung D.*reach only C"):
        page("{{ s.needs('D') }}")


def test_no_shipped_template_holds_a_typed_figure():
    names = templates.environment().list_templates(["html"])
    assert "studies/generic.html" in names
    for name in names:
        templates.environment().get_template(name)


def test_a_kind_with_no_template_gets_every_figure_and_its_names_as_text():
    html = render_page(templates.for_study("unheard_of"), SUMMARY, "A page")
    assert 'title="Rung C: summary.json, compressors.&lt;i&gt;items&lt;/i&gt;.cost_usd"' in html
    assert "<i>" not in html


def test_a_users_own_table_gets_its_columns_names_as_text(page):
    html = page(
        """{% call ui.table("T", ["Name", '"><b>']) %}<tr><th>a</th><td class="n">1</td></tr>{% endcall %}"""
    )
    assert '<td class="n" data-label="&#34;&gt;&lt;b&gt;">1</td>' in html


def test_a_report_with_no_template_is_marked_only_if_it_is_simulated():
    marked = [document_page(Document(simulated=each)).count('class="banner"') for each in (True, False)]
    assert marked == [1, 0]


def test_the_manuals_template_renders(page):
    source = re.search(r"```jinja\n(.*?)```", shipped("docs/reference/python.md").read_text(), re.DOTALL)[1]
    html = page(source)
    assert "$2.50" in html
    assert 'aria-label="Cost, all sessions: -20.0%, interval at most -10.0%"' in html


@given(
    st.sampled_from(["change", "points", "percent", "usd", "number"]),
    st.lists(st.floats(1e-6, 1e9).map(lambda value: round(value, 6)), max_size=4),
)
def test_an_axis_holds_its_figures_under_a_few_distinct_labels(form, values):
    axis = Axis(form, [*values, None])
    labels = [label for _, label in axis.ticks]
    assert all(axis.holds(value) for value in [*values, axis.origin])
    assert 2 <= len(set(labels)) == len(labels) <= 7
