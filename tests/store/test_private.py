from tarebench.core.experiment import Trial
from tarebench.store import Run


def test_only_its_owner_can_read_a_file_that_holds_a_users_code(tmp_path):
    trial = Trial(task="a/b", arm="plain", repeat=0)
    for folder in ("transcripts", "patches", "grades"):
        Run(tmp_path).write(name := Run.artifact(folder, trial, 0, "txt"), b"code")
        assert (tmp_path / name).stat().st_mode & 0o777 == 0o600
