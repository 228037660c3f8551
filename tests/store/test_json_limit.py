"""A stored file with more JSON values than the limit."""

import pytest

from tarebench.core.errors import InputError
from tarebench.core.json_size import MAX_CONTAINERS
from tarebench.core.records import Manifest
from tarebench.store.rows import read


def test_a_manifest_with_too_many_values_is_refused_before_it_is_parsed(tmp_path):
    (path := tmp_path / "manifest.json").write_text('{"tasks": [' + "{}," * MAX_CONTAINERS + "{}]}")
    with pytest.raises(InputError, match=r"manifest\.json is over the limit"):
        read(Manifest, path)
