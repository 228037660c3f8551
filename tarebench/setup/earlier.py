"""Today's settings in the form that an earlier run or lock recorded, so that the two can be compared."""

from typing import Any, get_args, get_origin

from pydantic import BaseModel

from tarebench.agent import AGENTS
from tarebench.core.defaults import former_value
from tarebench.core.kinds import Kinds
from tarebench.core.models import Json
from tarebench.grading import GRADERS
from tarebench.interventions import INTERVENTIONS
from tarebench.sandbox import SANDBOXES
from tarebench.setup.base import PROVIDERS
from tarebench.tasks import SUITES

_KINDS: dict[str, Kinds[Any]] = {
    "agent": AGENTS,
    "compressor": INTERVENTIONS,
    "grader": GRADERS,
    "interventions": INTERVENTIONS,
    "provider": PROVIDERS,
    "sandbox": SANDBOXES,
    "tasks": SUITES,
}


def without_added(now: Json, was: Json, model: Any, **parts: Any) -> Json:
    """`now`, less each setting that is newer than `was` and has the value that changes nothing.

    `model` is the type of both, and `parts` gives the type of any key that `model` lacks.
    """

    def walk(now: Any, was: Any, shape: Any) -> Any:
        if isinstance(now, list) and isinstance(was, list) and len(now) == len(was):
            return [walk(*pair, shape) for pair in zip(now, was, strict=True)]
        if not (isinstance(now, dict) and isinstance(was, dict)):
            return now
        if get_origin(shape) is dict:
            return {name: walk(value, was.get(name), get_args(shape)[1]) for name, value in now.items()}
        if isinstance(shape, Kinds):
            # Verifying a result should need no plug-in, so a kind is loaded only if it has changed.
            shape = shape.model(now["kind"]) if now != was and isinstance(now.get("kind"), str) else None
        fields = found.model_fields if (found := _model_in(shape)) else {}
        shapes = {name: field.annotation for name, field in fields.items()} | _KINDS | parts
        return {
            name: walk(value, was.get(name), shapes.get(name))
            for name, value in now.items()
            if name in was or name not in fields or value != former_value(fields[name])
        }

    result: Json = walk(now, was, model)
    return result


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)
