"""The templates of site/, loaded under rules that keep a page to its figures."""

import base64
import hashlib
import operator
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template, TemplateError
from markupsafe import Markup

from tarebench import __version__
from tarebench.analysis import Summary
from tarebench.analysis.summary import Why
from tarebench.core.installed import shipped
from tarebench.core.ladder import MEANINGS
from tarebench.core.text import readable
from tarebench.holdout.montecarlo import report as montecarlo_report
from tarebench.publish.evidence import sentences
from tarebench.publish.site import axis
from tarebench.publish.site.figures import SHOWN, Figures, PageError, span
from tarebench.publish.site.tables import fit_tables
from tarebench.report import benchmark, causes, html, migration
from tarebench.report.document import Document, Section
from tarebench.studies import coupled_calibration
from tarebench.studies.estimates import replay_report

_EXPRESSION = "\0"
_TYPED = re.compile(
    r"[\d\0][\d.,]*\s*(?:%|&#37;|&percnt;)|(?:[$€£]|&#36;|&dollar;|USD)\s*\.?[\d\0][\d.,]*"
    r"|\d[\d.,]*(?:\s|&nbsp;)*(?:per ?cent|percentage|points?\b|dollars?\b|cents?\b|USD)",
    re.IGNORECASE,
)


class _Loader(FileSystemLoader):
    def get_source(self, environment: Environment, template: str) -> tuple[str, str, Callable[[], bool]]:
        source, path, fresh = super().get_source(environment, template)
        if typed := next(_typed(environment, source), None):
            line, text = typed
            raise PageError(
                f"{template}, line {line}: {text!r} is a typed figure. Look it up, and give it a filter "
                "such as `percent` or `usd`."
            )
        return source, path, fresh


def _typed(environment: Environment, source: str) -> Iterator[tuple[int, str]]:
    """Percentages and prices in a template's text or strings, and such a unit put beside an expression."""
    tokens = list(environment.lex(source))
    kinds = ["", *(kind for _, kind, _ in tokens), ""]
    for (line, kind, text), before, after in zip(tokens, kinds, kinds[2:], strict=False):
        if kind in ("data", "string"):
            text = _EXPRESSION * (before == "variable_end") + text + _EXPRESSION * (after == "variable_begin")
            for found in _TYPED.finditer(text):
                yield line + text.count("\n", 0, found.start()), found[0].replace(_EXPRESSION, "{{ … }}")


def _printed(value: object) -> object:
    if isinstance(value, float):
        raise PageError(f"{value!r} was not looked up in a summary. Type no figure, and compute none.")
    return readable(value) if type(value) is str else value


# The reports that the terminal prints, so that a page and a terminal cannot disagree.
REPORTS: dict[str, Callable[[Figures], Document]] = {
    "benchmark": lambda s: benchmark.document(Summary.model_validate(s.raw)),
    "coupled_calibration": lambda s: coupled_calibration.render(s.raw),
    "holdout_montecarlo": lambda s: montecarlo_report.render(s.raw),
    "migration": lambda s: migration.document(s.raw),
    "replay": lambda s: replay_report.render(s.raw),
}


def _tables(s: Figures) -> dict[str, Section]:
    """A benchmark's tables by title, for users' templates that began as copies of the first release's."""
    found = dict[str, Section]()
    for section in REPORTS["benchmark"](s).sections:
        found.setdefault(section.title or next(iter(section.header), section.id), section)
    return found


def _cause_bars(why: Figures) -> list[tuple[str, Figures, Markup, bool]]:
    """Each part that is large enough to draw, and then their sum, in the report's words and decimals."""
    split = Why.model_validate(why.raw)
    parts = [
        (causes.label(part, split), shown["usd"], part.named)
        for part, shown in zip(split.causes, why["causes"], strict=True)
        if abs(part.usd) > split.control_usd / 1e4
    ]
    parts.append(("in all", why["change_usd"], True))
    return [(label, usd, usd.cite(causes.amount(usd.raw, [split])), named) for label, usd, named in parts]


@cache
def environment(*folders: Path) -> Environment:
    """Templates are looked for in `folders`, and then among our own."""
    env = Environment(
        loader=_Loader([*folders, shipped("site")]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_printed,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    env.filters |= {**SHOWN, "span": span}
    env.tests |= {"figures": lambda found: isinstance(found, Figures), "holding": operator.contains}
    env.globals |= {"Axis": axis.Axis, "shares": axis.shares, "width": axis.width, "rungs": MEANINGS}
    env.globals |= {"reports": REPORTS, "html": html, "Section": Section, "version": __version__}
    env.globals |= {"cause_bars": _cause_bars, "spelled_out": montecarlo_report.spelled_out}
    env.globals |= {"tables": _tables, "notes": lambda s: REPORTS["benchmark"](s).notes}
    env.globals |= {"say": sentences, "ratios": axis.RatioAxis()}
    sheets = (shipped("site", name).read_text(encoding="utf-8") for name in ("style.css", "evidence.css"))
    env.globals["style"] = Markup("".join(sheets))
    script = shipped("site", "tasks.js").read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    env.globals |= {"script": Markup(script), "script_hash": f"sha256-{digest}"}
    # Global, so that a block rendered apart from its template has them too.
    for name in ("ui", "charts"):
        env.globals[name] = env.get_template(f"{name}.html").module
    return env


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except (TemplateError, PageError) as error:
        raise PageError(f"Cannot render {name}: {error}") from None


def for_study(kind: str) -> str:
    name = f"studies/{kind}.html"
    return name if name in environment().list_templates() else "studies/generic.html"


def _load(template: str | Path) -> Template:
    if isinstance(template, Path):
        return environment(template.parent).get_template(template.name)
    return environment().get_template(template)


def render(template: str | Path, /, **context: Any) -> str:
    with _blaming(str(template)):
        return fit_tables(_load(template).render(context))


def block(template: str, name: str, /, **context: Any) -> Markup:
    """One block of a template, for another page to quote."""
    with _blaming(template):
        found = _load(template)
        state = found.new_context(context)
        # Rendering is what finds the blocks that a template inherits.
        "".join(found.root_render_func(state))
        return Markup("".join(state.blocks[name][0](state)))
