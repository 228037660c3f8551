"""What is installed: our own data folders, the user's, and optional extras."""

from importlib import metadata
from pathlib import Path

from tarebench.core.errors import InputError

_PACKAGE = Path(__file__).resolve().parent.parent


def shipped(*parts: str) -> Path:
    """A path under conf/, agents/, graders/, site/ or suites/, in a wheel or in a checkout."""
    in_wheel = _PACKAGE / "shipped"
    return (in_wheel if in_wheel.is_dir() else _PACKAGE.parent).joinpath(*parts)


def user_folders(conf_dir: Path | None = None) -> tuple[Path, ...]:
    """The folder named, or else ./conf, unless it is the shipped one."""
    if conf_dir and not conf_dir.is_dir():
        raise InputError(f"--config-dir: there is no folder {conf_dir}.")
    folder = (conf_dir or Path("conf")).resolve()
    # A clone of tarebench holds the shipped folder too, even when a wheel built from it is running.
    ours = folder == shipped("conf") or (folder.parent / "tarebench/config/compose.py").is_file()
    return (folder,) if folder.is_dir() and not ours else ()


def require(distribution: str, extra: str) -> str:
    """The installed version of an extra's package, or an error that says how to install it."""
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        raise InputError(
            f'{distribution} is not installed. In your clone of tarebench, run: pip install ".[{extra}]"'
        ) from None
