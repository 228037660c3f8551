import subprocess
import sys
from contextlib import suppress

import pytest
from docker.errors import NotFound

from tarebench.core.errors import Fault
from tarebench.core.task import Task
from tarebench.sandbox.environment_image import _copy_in

TASK = Task(id="t", prompt="", digest="")


def test_a_container_is_confined(docker):
    with docker.open(TASK) as box:
        assert box.run("ls /sys/class/net").text.split() == ["lo"]
        serve = (
            "from socket import *; create_connection((s := create_server(('localhost', 0))).getsockname())"
        )
        assert box.run(f'python -c "{serve}"').status == 0
        assert box.run("grep CapEff /proc/self/status").text.split()[1] == "0" * 16
        [label] = [f"{key}={value}" for key, value in docker.confinement()["labels"].items()]
        config = docker.client.containers.list(filters={"label": label}, ignore_removed=True)[0].attrs
        assert (config["HostConfig"]["Memory"], config["HostConfig"]["PidsLimit"]) == (4 << 30, 512)
        assert box.image == config["Image"]


def test_killing_every_process_spares_the_channel(docker):
    with docker.open(TASK) as box:
        box.run("for signal in {1..31}; do kill -$signal 1; done; kill -9 -1")
        assert box.run("echo fine").text == "fine\n"


def test_escaped_children_that_use_up_the_processes_spare_the_channel(docker):
    fork = "import os, time\nwhile 1:\n try: os.fork() or time.sleep(999)\n except OSError: open('full', 'w')"
    with docker.open(TASK) as box:
        box.run(f'setsid python -c "{fork}" >/dev/null 2>&1 & until [ -e full ]; do :; done')
        assert box.run("echo fine").text == "fine\n"


def test_a_killed_driver_leaves_no_container(docker):
    program = """
from tarebench.core.task import Task
from tarebench.sandbox import SANDBOXES
with SANDBOXES.build({"kind": "docker"}).open(Task(id="t", prompt="", digest="")) as box:
    print(box.container, flush=True)
    box.run("sleep 600")
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, text=True) as driver:
        container = docker.client.containers.get(driver.stdout.readline().strip())
        driver.kill()
    with suppress(NotFound):
        container.wait(timeout=60, condition="removed")
    with pytest.raises(NotFound):
        container.reload()


def test_an_image_that_cannot_be_pulled_is_a_fault(docker):
    missing = TASK.model_copy(update={"image": "127.0.0.1:1/missing:latest"})
    with pytest.raises(Fault, match="could not be pulled"), docker.open(missing):
        pass


def test_a_builds_certificates_and_package_folders_are_copied_in(docker, tmp_path):
    (tmp_path / "wheels/deep").mkdir(parents=True)
    (tmp_path / "ca.pem").write_text("trusted ")
    (tmp_path / "wheels/deep/linked").symlink_to(tmp_path / "ca.pem")
    (tmp_path / "wheels/dangling").symlink_to(tmp_path / "absent")
    places = {str(tmp_path / name): f"/run/settings/{n}" for n, name in enumerate(["ca.pem", "wheels"])}
    with docker.open(Task(id="t", prompt="", digest="")) as box:
        _copy_in(box, places)
        assert box.run("cd /run/settings; cat 0 1/deep/linked; ls 1").text == "trusted trusted deep\n"
