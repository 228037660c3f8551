"""Made-up histories, and mined suites of them."""

import subprocess
from hashlib import sha1

from tarebench.sandbox.runners import Runner
from tarebench.tasks.mined import MinedSuite, MinedTask, NamedTests

PYTEST = Runner(name="pytest")


def git(repository, *arguments):
    settings = ["-c", "user.name=t", "-c", "user.email=t@localhost", "-c", "commit.gpgsign=false"]
    done = subprocess.run(["git", *settings, "-C", repository, *arguments], check=True, capture_output=True)
    return done.stdout.decode().strip()


def _bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def commit(repository, files):
    """Commit `files`: text, bytes, or None to delete one."""
    if not (repository / ".git").exists():
        repository.mkdir(exist_ok=True)
        git(repository, "init", "-q")
    for name, content in files.items():
        path = repository / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(_bytes(content))
    git(repository, "add", "-Af")
    git(repository, "commit", "-qm", "Change")


def add_task(folder, repository, name="fix", *, fail_to_pass, pass_to_pass=(), runner=PYTEST):
    """Make a task of the last commit, whose hidden files are those with `test` in their path."""
    suite = MinedSuite(folder)
    base, fixed = suite.trees.add(repository, "HEAD^"), suite.trees.add(repository, "HEAD")
    hidden = [path for path in suite.trees.changes(base, fixed) if "test" in path]
    spec = MinedTask(
        prompt=f"Make {name} work.\n",
        base_tree=base,
        fixed_tree=fixed,
        hidden=hidden,
        runner=runner,
    )
    suite.write(name, spec, NamedTests(fail_to_pass=fail_to_pass, pass_to_pass=pass_to_pass))
    return suite.load(name)


def awkward_suite(folder):
    """Two tasks. One fix is short but hard to quote. The other is long, with all that git can store."""
    repository, suite = folder / "history", folder / "awkward"
    runner = Runner(name="junit", program="sh tests/test.sh >{report}")
    before = {".gitattributes": "* text=auto\n*.bat eol=crlf\n", "a.bat": "a\nb\n", "old": "x\n", "gone": "y"}
    commit(repository, {"dos": "a\r\nb\r\n"})
    commit(repository, before)
    short = {"quoted": "if [ ! $a ]; then echo 'it'\\''s' \"`b`\" \\! | c; fi # é\n\t<<EOF\n"}
    long = {"large": "a line of text\n" * 70_000, "image": bytes(range(256)), "old": None, "né w": "x\n"}
    long |= {"gone": None, "dos": "a\r\nc\r\n", "latin": b"\xe9\n"}
    for name, fix in {"short": short, "long": long}.items():
        checks = [
            f"[ ! -e '{path}' ]"
            if content is None
            else f"sha1sum '{path}' | grep -q {sha1(_bytes(content)).hexdigest()}"
            for path, content in fix.items()
        ]
        test = f"""{" && ".join(checks)} && echo '<testsuite><testcase name="a"/></testsuite>'\n"""
        commit(repository, fix | {"tests/test.sh": test} | ({"a.bat": "a\nc\n"} if fix is long else {}))
        add_task(suite, repository, name, fail_to_pass=["a"], runner=runner)
    return suite
