"""Describing the public interface, and finding what a later release lacks of such a description.

Types are matched by where they are used, so one that is inside may move or be renamed.
"""

import contextlib
import dataclasses
import enum
import functools
import importlib
import inspect
import io
import pkgutil
import re
import typing

from pydantic import BaseModel

import tarebench
from tarebench.cli import main
from tarebench.interventions import INTERVENTIONS

WIDER = {"StreamReader": "AsyncIterable"}
"""A type of another package, and one that includes it."""
JSON_COMMANDS = [
    "ab --store holdout",
    "analyze runs/finished",
    "ceiling runs/finished",
    "migration runs/equivalence",
    "plan +experiment=small",
    "publish runs/stopped",
    "register +experiment=sonnet",
    "replay recorded.json",
    "report runs/finished",
    "router",
    "tasks check tasks sandbox=local",
    "verify",
]


def modules():
    names = (found.name for found in pkgutil.walk_packages(tarebench.__path__, "tarebench."))
    return [importlib.import_module(name) for name in names if not name.endswith("__main__")]


def resolve(name):
    """What `from MODULE import NAME` gives, even where a module has that same dotted name."""
    return pkgutil.resolve_name(":".join(name.rsplit(".", 1)))


def registries():
    """Every table of kinds, by its entry point group."""
    values = (value for module in modules() for value in vars(module).values())
    return {value.group: value for value in values if isinstance(value, type(INTERVENTIONS))}


def flags(command):
    """The options that a command's help shows, and their choices."""
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.suppress(SystemExit):
        main([*command.split(), "--help"])
    options = re.findall(r"^  (-.*?)(?:  |$)", out.getvalue(), re.MULTILINE)
    words = (re.findall(r"(?<![\w-])--?[a-z][\w-]*|(?<=[{,])[\w-]+(?=[,}])", line) for line in options)
    return sorted({word for line in words for word in line})


def json_fields(value, path=""):
    if isinstance(value, list):
        return {field for item in value for field in json_fields(item, f"{path}[]")}
    if isinstance(value, dict):
        below = (json_fields(item, f"{path}.{key}") | {f"{path}.{key}"} for key, item in value.items())
        return set().union(*below)
    return set()


def is_ours(value):
    return inspect.isclass(value) and value.__module__.startswith("tarebench")


def name_of(model):
    return f"{model.__module__}.{model.__qualname__}"


def parts_of(annotation):
    """Our own classes in a type, and the name of everything else in it."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Literal:
        return [repr(value) for value in arguments]
    if origin is typing.Annotated:
        return parts_of(arguments[0])
    if isinstance(annotation, list) or origin:
        own = parts_of(origin) if origin and "Union" not in str(origin) else []
        return own + [part for each in (arguments if origin else annotation) for part in parts_of(each)]
    if is_ours(annotation):
        return [annotation]
    plain = inspect.isclass(annotation) and annotation is not typing.Any
    return [annotation.__name__] if plain else []


def hints(value):
    try:
        return typing.get_type_hints(value)
    except (NameError, TypeError):  # An annotation that only the type checker can read.
        return {}


def signature(function):
    """Each parameter's types, with `=` for a default and its place if it has one, and the result's."""
    types, found = hints(inspect.unwrap(function)), {}
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for place, each in enumerate(parameters):
        marks = [f"#{place}"] if each.kind is each.POSITIONAL_OR_KEYWORD else []
        optional = each.default is not each.empty or each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        found[f"({each.name})"] = [*parts_of(types.get(each.name)), *marks, *(["="] if optional else [])]
    return found | {"()": parts_of(types.get("return"))}


def fields(model):
    return {
        name: [*parts_of(field.annotation), *([] if field.is_required() else ["="])]
        for name, field in model.model_fields.items()
    }


def members(value):
    """What a function or a class offers, each with the parts of its type."""
    if not inspect.isclass(value):
        return signature(value) if inspect.isroutine(value) else {"": parts_of(type(value))}
    if issubclass(value, enum.Enum):
        found = {each.name: [repr(each.value)] for each in value}
    elif issubclass(value, BaseModel):
        found = fields(value)
    elif dataclasses.is_dataclass(value) or hasattr(value, "_fields"):
        found = {name: parts_of(hint) for name, hint in hints(value).items() if name[0] != "_"}
    else:
        found = {}
    for base in filter(is_ours, reversed(value.__mro__)):
        for name, member in vars(base).items():
            if (name[0] == "_" and name != "__init__") or name.startswith("model_"):
                continue
            if isinstance(member, property | functools.cached_property):
                found[name] = signature(getattr(member, "fget", None) or member.func)["()"]
            elif inspect.isfunction(member) or isinstance(member, classmethod | staticmethod):
                found |= {name + key: parts for key, parts in signature(getattr(base, name)).items()}
    return found


def describe(offered, types):
    """`offered` as text. Each class that it leads to is added to `types`."""
    for part in (part for parts in offered.values() for part in parts):
        if is_ours(part) and name_of(part) not in types:
            types[name_of(part)] = {}
            types[name_of(part)] = describe(members(part), types)
    return {
        key: " ".join(dict.fromkeys(name_of(part) if is_ours(part) else part for part in parts))
        for key, parts in offered.items()
    }


def lacking(released, offered, types, where, seen):
    """What `offered` lacks of a description, and the required parameters that it has gained."""
    for key, parts in offered.items():
        function = key.partition("(")[0]
        if key not in released and f"{function}()" in released and "=" not in parts:
            yield f"{where}: {key} is new and has no default"
    for key, text in released.items():
        if key not in offered:
            yield f"{where}: {key} is gone"
            continue
        ours = list(dict.fromkeys(filter(is_ours, offered[key])))
        for place, name in enumerate(word for word in text.split() if word in types):
            same = [each for each in ours if each.__name__ == name.rpartition(".")[2]] or ours[place:]
            if not same:
                yield f"{where}: {key} has lost the type {name}"
            elif (name, same[0]) not in seen:
                seen.add((name, same[0]))
                yield from lacking(types[name], members(same[0]), types, name, seen)
        words = " ".join(part for part in offered[key] if isinstance(part, str)).split()
        for word in text.split():
            if word not in types and word not in words and WIDER.get(word) not in words:
                yield f"{where}: {key} has lost {word}"
