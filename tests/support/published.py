"""A user's own repository, with an experiment that is paid for at a loopback server."""

import hashlib
import json
import os
import subprocess
from pathlib import Path

EXPERIMENT = """\
# @package _global_
hypothesis: Cutting output saves.
arms:
  plain: {}
  cut: {interventions: [{kind: truncate}]}
suite: {limit: 1}
sandbox: {kind: local}
provider: {base_url: "%s", backoff_s: 0.001}
"""
LOCK = Path("conf/prereg/mine.yaml")


def write_experiment(url):
    Path("conf/experiment").mkdir(parents=True)
    Path("conf/experiment/mine.yaml").write_text(EXPERIMENT % url)


def git(*arguments, **env):
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *settings, *arguments], check=True, capture_output=True, env=os.environ | env)


def commit(*paths, **env):
    git("init")
    git("add", "--", *paths)
    git("commit", "-m", "Change", **env)


def replace(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new, 1))


def rehash(result):
    """So that a change is left for the checks behind the hashes to find."""
    path = Path(result, "publication.json")
    data = json.loads(path.read_text())
    data["files"] = {n: hashlib.sha256(Path(result, n).read_bytes()).hexdigest() for n in data["files"]}
    path.write_text(json.dumps(data))
