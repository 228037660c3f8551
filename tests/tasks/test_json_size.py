"""JSON that is small as a file and huge once parsed."""

import json
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tarebench.core import json_size
from tarebench.core.errors import InputError
from tarebench.core.json_size import MAX_CONTAINERS, TooManyValuesError, check_values
from tarebench.importers.trajectories.base import Skipped
from tarebench.importers.trajectories.files import read_trajectories
from tarebench.importers.trajectories.lines import records
from tarebench.tasks import SUITES

TEXT = st.text('\\"{[,é')
VALUES = st.recursive(TEXT, lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=10)


def containers(value):
    if isinstance(value, str):
        return 0
    return 1 + sum(map(containers, value.values() if isinstance(value, dict) else value))


@pytest.mark.slow
@given(st.lists(VALUES), st.integers(1, 9), st.booleans())
def test_the_count_is_exact_whatever_the_strings_hold(value, piece, as_bytes):
    text = json.dumps(value, ensure_ascii=False)
    text = text.encode() if as_bytes else text
    with patch.multiple(json_size, _PIECE=piece, MAX_CONTAINERS=containers(value)):
        check_values(text)
        json_size.MAX_CONTAINERS -= 1
        with pytest.raises(TooManyValuesError):
            check_values(text)


def test_a_flat_list_has_a_limit_too():
    with pytest.raises(TooManyValuesError):
        check_values(b"[" + b"0," * json_size.MAX_VALUES + b"0]")


def test_every_reader_refuses_a_long_list_of_empty_objects(cli, tmp_path):
    (file := tmp_path / "rows.json").write_bytes(b"[" + b"{}," * MAX_CONTAINERS + b"{}]")
    limit = "is over the limit of 4,000,000 objects"
    result = cli("analyze", file)
    assert result.code == 2 and limit in " ".join(result.err.split())
    with pytest.raises(InputError, match=limit):
        list(read_trajectories([file]))
    with pytest.raises(InputError, match=limit):
        SUITES.build({"kind": "swebench", "name": "s", "path": file, "grader": {"kind": "swebench"}}).load()
    assert not list(records(file, skipped := Skipped())) and skipped == {"lines over the limits": 1}
