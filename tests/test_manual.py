"""The commands and links that the manual prints must exist."""

import re
import shlex

import pytest

from tarebench import cli
from tarebench.core.installed import shipped

PAGES = [shipped("README.md"), *sorted(shipped("docs").glob("*.md"))]
COMMAND = re.compile(r"(?:^|`)tarebench ([a-z][^`\n]*)", re.MULTILINE)


def code(page):
    text = page.read_text(encoding="utf-8").replace("\\\n", "")
    parts = text.split("```")
    return "\n".join([*parts[1::2], *re.findall(r"`[^`\n]+`", "".join(parts[::2]))])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_and_option_on_a_page_exists(page, capsys):
    for line in COMMAND.findall(code(page)):
        words = shlex.split(line.partition(" -- ")[0], comments=True)
        name = next((name for name in cli.COMMANDS if words[: len(name.split())] == name.split()), None)
        assert name, line
        with pytest.raises(SystemExit):
            cli.main([*name.split(), "--help"])
        options = set(re.findall(r"--[\w-]+", capsys.readouterr().out))
        assert set(re.findall(r"(?<![\w-])--[\w-]+", " ".join(words))) <= options, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_on_a_page_leads_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`\[.*?`", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^\s)#]*)#?([^\s)]*)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor and target.suffix == ".md":
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
