"""The executor that runs real commands."""

import os
import subprocess


def execute(command, env):
    done = subprocess.run(
        command,
        shell=True,
        env={**os.environ, **env},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    return done.returncode, done.stdout
