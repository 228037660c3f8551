"""What checks the results away from a developer's machine: the image and the workflow."""

import os
import shutil
import ssl
import subprocess
from pathlib import Path

import pytest

from tarebench.core.installed import shipped


def call(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=900, **options)


@pytest.mark.installs
def test_the_image_verifies_the_results_with_no_network_and_fails_on_a_changed_figure(docker, tmp_path):
    # The build installs packages, so its base must trust what this machine trusts.
    folder = tmp_path / "trusting"
    folder.mkdir()
    bundle = os.environ.get("PIP_CERT") or ssl.get_default_verify_paths().cafile
    (folder / "trusted.crt").write_bytes(Path(bundle).read_bytes())
    (folder / "Dockerfile").write_text(
        f"FROM {docker.base_image}\nCOPY trusted.crt /\nENV PIP_CERT=/trusted.crt\n"
    )
    base = f"BASE={docker.images.build(folder)}"
    built = call("docker", "build", "-q", "--network", "host", "--build-arg", base, shipped())
    assert built.returncode == 0, built.stderr
    image, start = built.stdout.strip(), ("docker", "run", "--rm", "--network", "none")
    try:
        clean = call(*start, image)
        assert clean.returncode == 0, clean.stdout + clean.stderr
        assert "outside git" in clean.stdout and "cited figures" in clean.stdout
        page = tmp_path / "README.md"
        page.write_text("[999](results/distil_swebench_lite/2026-10-02/summary.json#arms.plain.solved)")
        page.chmod(0o644)
        changed = call(*start, "-v", f"{page}:/tarebench/README.md:ro", image)
        assert changed.returncode == 1 and "README.md, line 1: it says 999" in changed.stdout
    finally:
        call("docker", "rmi", "--no-prune", image)


@pytest.mark.slow
def test_the_workflow_passes_actionlint(tmp_path):
    if not (actionlint := shutil.which("actionlint")):
        if not shutil.which("micromamba"):
            pytest.skip("needs actionlint, or micromamba to install it")
        made = call("micromamba", "create", "-qy", "-p", tmp_path / "env", "-c", "conda-forge", "actionlint")
        assert made.returncode == 0, made.stderr
        actionlint = tmp_path / "env/bin/actionlint"
    workflows = sorted(shipped(".github", "workflows").glob("*.yml"))
    linted = call(actionlint, *workflows)
    assert workflows and linted.returncode == 0, linted.stdout
