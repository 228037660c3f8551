"""The user's conf files as Hydra's source, however their editor begins a YAML file."""

import re
from pathlib import Path

from hydra._internal.core_plugins.file_config_source import FileConfigSource
from hydra.plugins.config_source import ConfigResult

_DOCUMENT_START = re.compile(r"\A((?:[ \t]*(?:[#%].*)?\n)*)---(?=\s)")


class UserFiles(FileConfigSource):
    """A config source that finds `# @package` after `---` or a BOM, where Hydra's own misses it."""

    @staticmethod
    def scheme() -> str:
        return "tarebench"

    def load_config(self, config_path: str) -> ConfigResult:
        result = super().load_config(config_path)
        text = Path(self.path, self._normalize_file_name(config_path)).read_text(encoding="utf-8-sig")
        if start := _DOCUMENT_START.match(text):
            package = re.findall(r"(?m)^\s*#\s*@package .*\n", start[1])
            text = "".join(package) + text[start.end() :]
        result.header = self._get_header_dict(text)
        return result
