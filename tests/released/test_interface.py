"""All that a6c75ae offered is still offered."""

import inspect
import json
from pathlib import Path

import pytest

from tarebench.config import choices
from tests.released import interface

RELEASED = json.loads(Path(__file__).with_name("interface.json").read_text())


def test_every_command_keeps_its_flags():
    for command, flags in RELEASED["commands"].items():
        assert set(flags.split()) - set(interface.flags(command)) == set(), command


def test_every_config_file_can_still_be_chosen():
    for group, names in RELEASED["conf"].items():
        assert set(names.split()) - set(choices(group)) == set(), group


def test_every_kind_keeps_its_settings():
    registries, seen, lost = interface.registries(), set(), []
    for group, kinds in RELEASED["kinds"].items():
        for kind, settings in kinds.items():
            offered = interface.fields(registries[group].model(kind))
            lost += interface.lacking(settings, offered, RELEASED["types"], f"{group} {kind}", seen)
    assert lost == []


def test_every_python_name_keeps_its_parameters_members_and_types():
    seen, lost = set(), []
    for name, released in RELEASED["names"].items():
        offered = interface.members(interface.resolve(name))
        lost += interface.lacking(released, offered, RELEASED["types"], name, seen)
    assert lost == []


def test_every_type_that_they_take_or_return_is_importable_by_its_released_name():
    assert all(inspect.isclass(interface.resolve(name)) for name in RELEASED["types"])


@pytest.mark.slow
@pytest.mark.parametrize("command", RELEASED["json"])
def test_a_command_keeps_its_json_fields_on_released_files(cli, project, command, monkeypatch):
    # The fields were listed while a session of the store was still open.
    monkeypatch.setattr("tarebench.holdout.store.IDLE_S", 10**12)
    result = cli(*command.split(), "--json")
    assert result.code == 0, result.out + result.err
    assert set(RELEASED["json"][command]) - interface.json_fields(json.loads(result.out)) == set()


def test_a_renamed_moved_or_newly_required_parameter_is_found():
    def was(rows: str, margin: float = 0.05, seed: int = 0) -> int: ...
    def now(rows: str | bytes, seed: int = 0, *, loss: float, extra: int = 0) -> str: ...

    released = interface.describe(interface.members(was), {})
    assert list(interface.lacking(released, interface.members(now), {}, "f", set())) == [
        "f: (loss) is new and has no default",
        "f: (margin) is gone",
        "f: (seed) has lost #2",
        "f: () has lost int",
    ]
