"""The commands, links and Python names that the manual prints must exist."""

import json
import re
import shlex
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest

import tarebench
from tarebench import cli
from tarebench.core.installed import shipped

PAGES = [shipped("README.md"), *sorted(shipped("docs").rglob("*.md"))]
COMMAND = re.compile(r"(?:^|`)tarebench ([a-z][^`\n]*)", re.MULTILINE)


def code(page):
    text = page.read_text(encoding="utf-8").replace("\\\n", "")
    parts = text.split("```")
    return "\n".join([*parts[1::2], *re.findall(r"`[^`\n]+`", "".join(parts[::2]))])


def anchors(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def documented_names():
    page = shipped("docs/reference/python.md").read_text(encoding="utf-8")
    table = page.partition("## Public names")[2].partition("\n## ")[0]
    rows = re.findall(r"(?m)^\| `([\w.]+)` \|([^|]*)\|", table)
    return {module: set(re.findall(r"`(\w+)`", names)) for module, names in rows}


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
            assert anchors(target).count(anchor) == 1, f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    table = PAGES[0].read_text(encoding="utf-8").partition("## Manual")[2]
    assert sorted(shipped(path) for path in re.findall(r"\]\((docs/\S+\.md)\)", table)) == PAGES[1:]


def test_the_python_page_agrees_with_every_all_list():
    package = Path(tarebench.__file__).parent
    documented = documented_names()
    for path in package.rglob("*.py"):
        if "\n__all__" in path.read_text(encoding="utf-8"):
            module = ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(
                ".__init__"
            )
            assert documented.get(module) == set(import_module(module).__all__), module


def test_the_python_page_has_every_released_name_under_some_path():
    listed = [
        resolve_name(f"{module}:{name}") for module, names in documented_names().items() for name in names
    ]
    released = json.loads((Path(__file__).parent / "released/interface.json").read_text(encoding="utf-8"))
    for path in released["names"]:
        found = resolve_name(":".join(path.rsplit(".", 1)))
        assert any(found is each for each in listed), path


def test_the_tutorials_experiment_has_the_plan_that_it_shows(tmp_path, monkeypatch, capsys):
    page = shipped("docs/tutorial.md").read_text(encoding="utf-8")
    [(path, text)] = re.findall(r"(?ms)^`(\S+)`:\n\n```yaml\n(.*?)```", page)
    monkeypatch.chdir(tmp_path)
    Path(path).parent.mkdir(parents=True)
    Path(path).write_text(text, encoding="utf-8")
    assert cli.main(["plan", "+experiment=first", "--json"]) == 0
    plan = json.loads(capsys.readouterr().out)
    assert f"= {plan['trials']} trials" in page and f"${plan['likely_usd']:.2f}" in page
    assert f"`repeats={plan['repeats_needed']}`" in page
