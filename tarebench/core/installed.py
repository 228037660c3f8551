"""What is installed: our own data folders, and optional extras."""

from importlib import metadata
from pathlib import Path

from tarebench.core.errors import InputError

_PACKAGE = Path(__file__).resolve().parent.parent


def shipped(*parts: str) -> Path:
    """A path under conf/, agents/, graders/, site/ or suites/, in a wheel or in a checkout."""
    in_wheel = _PACKAGE / "shipped"
    return (in_wheel if in_wheel.is_dir() else _PACKAGE.parent).joinpath(*parts)


def require(distribution: str, extra: str) -> str:
    """The installed version of an extra's package, or an error that says how to install it."""
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        raise InputError(
            f'{distribution} is not installed. In your clone of tarebench, run: pip install ".[{extra}]"'
        ) from None
