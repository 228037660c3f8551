"""Pages: the results site, a run's report.html, and one self-contained page from any summary."""

from tarebench.publish.site.build import build
from tarebench.publish.site.figures import PageError
from tarebench.publish.site.pages import render_page, write_report

__all__ = ["PageError", "build", "render_page", "write_report"]
