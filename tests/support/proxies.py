"""The proxy that the manual gives as an example."""

import re

from tarebench.core.installed import shipped

GUIDE = shipped("docs/reference/agents.md").read_text()
FILES = dict(re.findall(r"^`(\S+)`:\n\n```\w+\n(.*?)```", GUIDE, re.MULTILINE | re.DOTALL))
TRIM = FILES["tools/trim.py"]
SENDING = "        upstream = "


def proxy(name, **settings):
    spec = {"kind": "proxy", "files": name, "command": f"python3 $KIT/{name}", "env": {"KEEP": 10**6}}
    return spec | settings
