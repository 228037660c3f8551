"""A page for each tool that somebody has measured."""

import shlex
from pathlib import Path

from tarebench.publish.evidence import studies, summary
from tarebench.publish.evidence.tools import Tool, load_tools
from tarebench.publish.site import templates


def add_tools(results: Path, files: dict[str, bytes | Path]) -> list[Tool]:
    """Add the tools' pages to `files`, with each study's description and summary."""
    tools = load_tools(results.resolve().parent / "evidence", results)
    for tool in tools:
        files[tool.href] = templates.render(
            "tool.html", root="../", tool=tool, verify_command=_command
        ).encode()
        for folder in (each.folder for each in tool.measurements):
            files[f"evidence/{folder.name}/{studies.FILE}.txt"] = folder.path / studies.FILE
            if folder.study.file:
                files[f"evidence/{folder.name}/{summary.FILE}"] = folder.path / summary.FILE
    return tools


def _command(folder: studies.StudyFolder) -> str:
    return shlex.join(["tarebench", "verify", f"evidence/{folder.name}", "--download"])
