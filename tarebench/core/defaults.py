"""Defaults change between releases. A run or a lock keeps the settings that it had."""

import logging
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from tarebench.core.models import Json, M, validate
from tarebench.core.privacy import WITHHELD

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Formerly:
    """For a kind's new setting whose default changes behaviour: the value that acts as before it existed.

    >>> stream: Annotated[bool, Formerly(False)] = True
    """

    value: Any


def former_value(field: FieldInfo) -> Any:
    """What a setting was, in effect, for a run or a lock that is older than the setting."""
    marks = [mark.value for mark in field.metadata if isinstance(mark, Formerly)]
    if not marks and field.is_required():
        return None
    return to_jsonable_python(marks[0] if marks else field.get_default(call_default_factory=True))


def kept(model: M, earlier: Json | None) -> M:
    """`model`, with each setting that nobody stated as it was in `earlier`, a run's or a lock's record."""
    if not (changes := kept_settings(model, earlier)):
        return model
    stated = {name: getattr(model, name) for name in model.model_fields_set}
    return validate(type(model), stated | changes, "the settings of the run or its lock")


def kept_settings(model: BaseModel, earlier: Json | None) -> Json:
    """The settings that `kept` changes."""
    if not earlier or earlier.get("kind") != getattr(model, "kind", None):
        return {}
    changes, today = {}, model.model_dump(mode="json")
    for name, field in type(model).model_fields.items():
        value = getattr(model, name)
        if isinstance(value, BaseModel):
            if (inner := kept(value, earlier.get(name))) is not value:
                changes[name] = inner
        elif name in today and name not in model.model_fields_set:
            was = earlier[name] if name in earlier else former_value(field)
            # Without its list of interventions or gates it is another experiment, and no default has moved.
            removed = isinstance(was, dict | list) and not value
            if was != today[name] and not removed and WITHHELD not in str(was):
                log.info("Keeping %s=%r, as the run or its lock has it. The default is %r.", name, was, value)
                changes[name] = was
    return changes
