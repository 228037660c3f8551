import re
import shutil
from pathlib import Path

import pytest

from tests.support.published import commit

collect_ignore = ["project"]


@pytest.fixture
def project(cli, upstream, tmp_path):
    """A copy of the released project as the working folder, with its model served by `upstream`."""
    source = Path(__file__).with_name("project")
    shutil.copytree(source, tmp_path, dirs_exist_ok=True)
    for path in (Path("conf/prices/own.yaml"), *Path("runs").glob("*/manifest.json")):
        path.write_text(re.sub(r"http://127\.0\.0\.1:\d+", upstream.url, path.read_text()))
    commit("conf", GIT_AUTHOR_DATE="2026-12-25T00:00:00Z")
    commit("results")
