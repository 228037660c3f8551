"""A conf file means the same however an editor begins it and ends its lines."""

import pytest

from tarebench.config import compose

FILES = {
    "experiment/mine": "defaults:\n  - /arm@arms.a: own\n  - override /provider: simulated\nrepeats: 7\n",
    "engine/wide": "engine: {kind: local}\nworkers: 9\n",
}
PACKAGE = "# @package _global_\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "start",
    ["@", "---\n@", "@---\n", "\ufeff@", "\ufeff---\n@", "%YAML 1.1\n--- \n@", "# A licence.\n\n---\n@"],
)
def test_a_document_marker_or_a_byte_order_mark_changes_nothing(tmp_path, start, newline):
    texts = {name: start.replace("@", PACKAGE) + text for name, text in FILES.items()}
    texts["arm/own"] = start.replace("@", "") + "effort: low\n"
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / f"{name}.yaml").write_text(text, encoding="utf-8", newline=newline)
    config = compose(["+experiment=mine", "engine=wide"], tmp_path)
    assert (config.repeats, config.simulated, config.arms) == (7, True, {"a": {"effort": "low"}})
    assert config.engine == {"kind": "local"}
