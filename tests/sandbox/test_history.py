"""What stays of a repository's history: all that its version depends on, and nothing else."""

import pytest

from tarebench.core.task import Task
from tarebench.sandbox import changes

REPOSITORY = """
set -e
export GIT_AUTHOR_NAME=a GIT_AUTHOR_EMAIL=a@localhost GIT_COMMITTER_NAME=a GIT_COMMITTER_EMAIL=a@localhost
commit() { echo "$1" >file; git add file; git commit -qm "$1"; }
git init -q -b v3.5.x
commit secret; git tag v3.4.0; commit secret2; git tag -am secret v3.5.0-rc1
for ((n = 0; n < DISTANCE; n++)); do commit "secret-$n"; done
git tag nightly; commit "the secret fix"; git tag -am secret v3.6.0; git reset -q --hard nightly
"""
VERSION = """
git describe --long --dirty --match 'v*' | sed 's/-g[0-9a-f]*//'
git branch --show-current; git rev-parse --is-shallow-repository; ls .git/shallow 2>/dev/null
"""


@pytest.mark.parametrize(("distance", "shallow"), [(0, False), (3, False), (1, True)])
def test_the_version_stays_and_the_history_goes(sandboxes, distance, shallow):
    with sandboxes.open(Task(id="t", prompt="", digest="")) as box:
        box.must(REPOSITORY.replace("DISTANCE", str(distance)))
        if shallow:
            box.must("git rev-parse v3.4.0 >.git/shallow")
        before, present = box.run(VERSION).text, box.must("cat file").text
        assert before.startswith(f"v3.5.0-rc1-{distance}\nv3.5.x\n")
        changes.begin(box)
        assert box.run(VERSION).text == before
        assert box.must("git tag").text == "v3.5.0-rc1\n"
        stored = box.must("git cat-file --batch-all-objects --batch").text
        assert stored.count("secret") == 1 and present in stored
        assert changes.take(box) == b""
        box.must("echo more >>file")
        assert b"+more" in changes.take(box)
