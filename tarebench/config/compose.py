"""Composing with Hydra, and turning its failures into errors that name the fix."""

import json
import re
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import hydra
import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.plugins import Plugins
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import InterpolationResolutionError, OmegaConfBaseException

from tarebench.config.arms import ARM, arm_overrides, own_arms, run_name, with_chosen_arms
from tarebench.config.source import UserFiles
from tarebench.core.config import Config
from tarebench.core.errors import InputError, suggest
from tarebench.core.experiment import Limits
from tarebench.core.installed import shipped, user_folders
from tarebench.core.models import Json, validate

_GROUPS = ("experiment", "agent", "suite", "provider", "sandbox", "engine")
_HEADERS = "provider.headers"
_BAD_HEADERS = (
    f"A value for {_HEADERS} cannot be read, and is not shown because it may be a secret. "
    f"Give each header on its own, with both kinds of quotes: \"{_HEADERS}.NAME='VALUE'\"."
)


def choices(group: str, conf_dir: Path | None = None) -> list[str]:
    return sorted(_choices(group, user_folders(conf_dir)))


def compose(
    overrides: Sequence[str], conf_dir: Path | None = None, *, needs_experiment: bool = True
) -> Config:
    """>>> compose(["+experiment=quickstart", "repeats=3"]).repeats
    3
    """
    folders = user_folders(conf_dir)
    _refuse_clashes(folders)
    arms = sorted({word.removeprefix(ARM) for word in overrides if word.startswith(ARM)})
    arguments = [_prepare(word, folders) for word in overrides if not word.startswith(ARM)]
    named = [argument for argument in arguments if argument.startswith("+experiment=")]
    if len(named) > 1 or (needs_experiment and not named and not arms):
        known = ", ".join(choices("experiment", conf_dir))
        raise InputError(f"Name one experiment, as +experiment=NAME. Choose from: {known}.")
    name = named[0].partition("=")[2] if named else "compare"
    if arms:
        experiment = _composed(named, folders, resolve=False)
        arguments[:0] = arm_overrides(arms, *own_arms(experiment), _choices("arm", folders))
    data = _composed(arguments, folders)
    if "experiment" in data:
        raise InputError(f"The first line of the experiment {name!r} must be: # @package _global_")
    name = data["name"] or name
    if arms and not any(argument.startswith("++name=") for argument in arguments):
        name = run_name(str(name), arms)
    config = validate(Config, {**data, "name": name, "conf_dirs": folders}, "config")
    return with_chosen_arms(config) if arms else config


def _composed(arguments: list[str], folders: tuple[Path, ...], *, resolve: bool = True) -> Json:
    Plugins.instance().register(UserFiles)
    search = json.dumps([f"{UserFiles.scheme()}://{folder}" for folder in folders], ensure_ascii=False)
    try:
        with warnings.catch_warnings(), hydra.initialize_config_dir(str(shipped("conf")), version_base="1.3"):
            warnings.simplefilter("ignore")
            composed = hydra.compose("config", [*arguments, f"hydra.searchpath={search}"])
        # A limit that a file refers to must have its value now, before the agent and tasks are known.
        for limit in re.findall(r"(?<!\\)\$\{limits\.(\w+)\}", str(OmegaConf.to_container(composed))):
            if limit in Limits.model_fields and OmegaConf.select(composed, f"limits.{limit}") is None:
                OmegaConf.update(composed, f"limits.{limit}", getattr(Limits(), limit), force_add=True)
        data = OmegaConf.to_container(composed, resolve=resolve, throw_on_missing=resolve)
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError, RecursionError) as error:
        # Hydra quotes an override that it cannot merge.
        text = _brief(error)
        if _HEADERS in text and not isinstance(error, InterpolationResolutionError):
            raise InputError(_BAD_HEADERS) from None
        raise InputError(f"The configuration does not compose: {text}") from None
    return cast(Json, data)


def _choices(group: str, folders: tuple[Path, ...]) -> set[str]:
    return {path.stem for folder in (shipped("conf"), *folders) for path in folder.glob(f"{group}/*.yaml")}


def _refuse_clashes(folders: tuple[Path, ...]) -> None:
    """Hydra would silently take the shipped file."""
    for folder in folders:
        for path in sorted(folder.glob("*/*.yaml")):
            if (
                path.parent.name in (*_GROUPS, "arm")
                and shipped("conf", path.parent.name, path.name).exists()
            ):
                raise InputError(f"{path} has the name of a file that tarebench ships. Rename yours.")


def _prepare(override: str, folders: tuple[Path, ...]) -> str:
    key, equals, value = override.partition("=")
    name = key.lstrip("+")
    if name.lstrip("~").startswith(_HEADERS):
        try:
            OverridesParser.create().parse_overrides([override])
        except HydraException:
            raise InputError(_BAD_HEADERS) from None
    if key.startswith("~") or "@" in key:
        return override
    if not equals:
        raise InputError(f"{override!r} is not an override. Write KEY=VALUE, as in +experiment=quickstart.")
    if name in _GROUPS:
        if value not in (choices := _choices(name, folders)):
            raise InputError(f"Unknown {name} {value!r}. {suggest(value, choices)}")
        return f"+experiment={value}" if name == "experiment" else f"{name}={value}"
    # Hydra's grammar would stumble on a path or an address, or read a folder named 001 as a number.
    if (
        name in ("out", "reuse", "suite.path", "provider.base_url")
        and value != "null"
        and value[:1] not in "'\""
    ):
        value = json.dumps(value, ensure_ascii=False)
    # Any key may be set. A misspelt one is caught by validation, which can suggest the right one.
    return f"++{name}={value}"


def _brief(error: Exception) -> str:
    text = re.split(
        r"\n\s*(?:Config search path|See https|Available options|reference_type|object_type)", str(error)
    )[0]
    cause = f" ({_brief(error.__cause__)})" if isinstance(error.__cause__, Exception) else ""
    hint = r" To pass ${NAME} on as it is, write \${NAME}." if "Interpolation" in type(error).__name__ else ""
    return " ".join(text.split()) + cause + hint
