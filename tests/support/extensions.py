"""An MCP server on the official SDK, and a task whose image can run it."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.toolchains import stand_in, toolchain

SERVER = {"kind": "mcp", "name": "index", "command": "node $KIT/server.mjs", "env": {"LABEL": "Index"}}
ANSWER = "Index: example may be in limits.py"


@pytest.fixture(scope="session")
def mcp_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mcp") / "index"
    shutil.copytree(Path(__file__).parents[1] / "agent/mcp_server", folder)
    path = f"{toolchain('node') / 'bin'}{os.pathsep}{os.environ['PATH']}"
    install = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"]
    subprocess.run(install, cwd=folder, env=os.environ | {"PATH": path}, check=True, capture_output=True)
    return SERVER | {"files": str(folder)}


@pytest.fixture
def node_task(docker):
    settings = f"image: {stand_in(docker, 'node')}\ngrade_command: grep -q LIMIT limits.py\n"
    return {
        "suite/rename/task.yaml": f"prompt: Rename the constant LIMT to LIMIT in limits.py.\n{settings}",
        "suite/rename/repo/limits.py": "LIMT = 3\n",
        "suite/rename/solution/limits.py": "LIMIT = 3\n",
        "suite/rename/hidden/note.txt": "The command above is the test.\n",
    }
