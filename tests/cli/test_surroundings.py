"""A closed pipe, a long TMPDIR and a read-only folder."""

import os
import subprocess
import sys
import tempfile

import pytest

TAREBENCH = [sys.executable, "-c", "import sys; from tarebench.cli import main; sys.exit(main())"]
RUN = ["run", "+experiment=quickstart", "sandbox=local", "suite.limit=1"]
# Root writes anywhere, unless it gives that right up.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * (os.geteuid() == 0)


@pytest.mark.slow
@pytest.mark.parametrize(("extra", "code"), [([], 0), (["--json", "budget_usd=0.01"], 1)])
def test_a_reader_that_leaves_costs_no_file_and_changes_no_exit_code(tmp_path, extra, code):
    reader, writer = os.pipe()
    os.close(reader)
    errors = subprocess.PIPE if code else writer
    done = subprocess.run([*TAREBENCH, *RUN, "out=out", *extra], cwd=tmp_path, stdout=writer, stderr=errors)
    os.close(writer)
    assert done.returncode == code and (tmp_path / "out/report.html").exists()
    assert not code or (b"To resume" in done.stderr and b"Broken" not in done.stderr)


@pytest.mark.slow
def test_a_long_temporary_folder_works_and_is_left_empty(run, tmp_path, monkeypatch):
    (folder := tmp_path / ("long" * 40)).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    result = run("suite.limit=1")
    assert result.code == 0 and len(result.outcomes) == 3 and not any(folder.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "remedy"),
    [(RUN, "out=DIR"), (["tasks", "new", "mine"], "a folder that you can write to")],
)
def test_a_read_only_folder_gives_the_remedy(tmp_path, command, remedy):
    tmp_path.chmod(0o555)
    done = subprocess.run([*AS_A_USER, *TAREBENCH, *command], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and remedy in done.stderr and "Traceback" not in done.stderr
