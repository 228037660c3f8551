"""The base of every type, and validation whose errors a user can act on."""

import hashlib
import json
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from tarebench.core.errors import InputError, suggest

Json = dict[str, Any]


class Frozen(BaseModel):
    """An immutable model that refuses unknown keys."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        validate_by_name=True,
        serialize_by_alias=True,
        defer_build=True,
    )


class Stored(Frozen):
    """Anything written to a file. It carries the version of its format."""

    version: int = Field(default=1, alias="schema", ge=1, le=1)


M = TypeVar("M", bound=BaseModel)


def validate(model: type[M], data: Any, where: str) -> M:
    """Build `model` from a user's data, or raise an InputError that names each bad key."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problems = [_explain(model, detail) for detail in error.errors()[:5]]
        raise InputError(f"{where}: " + "\n  ".join(problems)) from None


def read_yaml(model: type[M], path: Path) -> M:
    try:
        return validate(model, yaml.safe_load(path.read_bytes()), str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None


def _explain(model: type[BaseModel], detail: ErrorDetails) -> str:
    key = ".".join(map(str, detail["loc"]))
    if detail["type"] == "extra_forbidden":
        return f"unknown key {key!r}. {suggest(str(detail['loc'][-1]), _keys(model, detail['loc'][:-1]))}"
    if key == "schema":
        return f"schema {detail['input']!r} is not one that this release reads. Upgrade tarebench."
    message = detail["msg"].removeprefix("Value error, ")
    return f"{key}: {message}" if key else message


def _keys(model: type[BaseModel], path: tuple[int | str, ...]) -> list[str]:
    """The keys allowed at `path`, found by walking the model's JSON schema."""
    root = model.model_json_schema()

    def resolve(node: Json) -> Json:
        node = node.get("anyOf", [node])[0]
        return root["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node  # type: ignore[no-any-return]

    node = resolve(root)
    for step in path:
        children = [*node.get("patternProperties", {}).values(), node.get("additionalProperties")]
        node = resolve(node.get("properties", {}).get(step) or node.get("items") or children[0] or {})
    return list(node.get("properties", {}))


def digest(value: Any) -> str:
    """A SHA-256 of JSON data that does not depend on the order of keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
