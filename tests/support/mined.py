"""Made-up histories, and mined suites of them."""

import subprocess

from tarebench.sandbox.runners import Runner
from tarebench.tasks.mined import MinedSuite, MinedTask, NamedTests

PYTEST = Runner(name="pytest")


def git(repository, *arguments):
    settings = ["-c", "user.name=t", "-c", "user.email=t@localhost", "-c", "commit.gpgsign=false"]
    done = subprocess.run(["git", *settings, "-C", repository, *arguments], check=True, capture_output=True)
    return done.stdout.decode().strip()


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
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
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
