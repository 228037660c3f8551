"""Downloading a Go module's dependencies, and compiling them so that no trial has to."""

import re

from tarebench.sandbox.installing import BASE_IMAGES
from tarebench.tasks.mining.environment_files import Files, Steps

# Testing a package that only imports the project's dependencies leaves them compiled and vetted in the
# cache, and nothing of the project.
_COMPILE = r"""
imports='{{join .Imports "\n"}}{{"\n"}}{{join .TestImports "\n"}}{{"\n"}}{{join .XTestImports "\n"}}'
outside='{{if and (not .Error) (or .Standard (not .Module.Main))}}import _ "{{.ImportPath}}"{{end}}'
go list -e -f "$imports" ./... | sort -u | grep -vx C |
  xargs go list -e -f "$outside" >"$HOME/imports" || true
mkdir tarebench_imports
{ echo 'package imports'; cat "$HOME/imports"; } >tarebench_imports/imports_test.go
go test ./tarebench_imports || true
"""


def steps(files: Files) -> Steps:
    module = files.text("go.mod")
    default = re.findall(r"1\.(\d+)", BASE_IMAGES["go"])[0]
    minor = max([default, *re.findall(r"(?m)^go\s+1\.(\d+)", module)], key=int)
    image = BASE_IMAGES["go"].replace(f"1.{default}", f"1.{minor}")
    download = [] if files.has("vendor/modules.txt") else ["go mod download"]
    # A module may have been renamed, or ask for another Go, and still need the same downloads.
    required = re.sub(r"(?m)^(module|go|toolchain)\s.*|//.*", "", module).split()
    # A module that is replaced by a folder of the repository is the project's own source too.
    own = "(or .Module.Main .Module.Replace)" if re.search(r"=>\s*\.", module) else ".Module.Main"
    return Steps(
        image,
        [*download, _COMPILE.strip().replace(".Module.Main", own)],
        [required, files.blob("go.sum"), download],
    )
