"""Downloads that are pinned by address and hash."""

import hashlib
import os
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from pydantic import Field

from tarebench.core.errors import InputError, suggest
from tarebench.core.installed import shipped
from tarebench.core.models import Frozen, Stored, read_yaml
from tarebench.importers.trajectories.files import MAX_FILE_BYTES
from tarebench.store.rows import write_whole


class Pin(Frozen):
    url: str = Field(pattern=r"^https?://\S+/\w[\w.-]*$")
    sha256: str = Field(pattern="^[0-9a-f]{64}$")

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


class Pins(Stored):
    credit: str
    files: tuple[Pin, ...] = Field(min_length=1)

    def only(self, *names: str) -> "Pins":
        """Those with these file names, or all if none is given."""
        known = {pin.name: pin for pin in self.files}
        if unknown := [name for name in names if name not in known]:
            raise InputError(f"No pinned file is called {unknown[0]!r}. {suggest(unknown[0], known)}")
        return self.model_copy(update={"files": tuple(known[name] for name in names or known)})


def load_pins(name: str) -> Pins:
    """A list in conf/trajectories/ by its name, or a YAML file of your own by its path."""
    known = {file.stem: file for file in shipped("conf", "trajectories").glob("*.yaml")}
    if name not in known and not Path(name).is_file():
        raise InputError(f"There is no list of pinned files called {name!r}. {suggest(name, known)}")
    return read_yaml(Pins, known.get(name, Path(name)))


def fetch(pins: Pins, cache: Path | None = None) -> list[Path]:
    """The pinned files in the cache, downloaded unless they are there with the right hash."""
    cache = cache or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "tarebench")
    return [_fetch(pin, cache / "trajectories" / pin.sha256[:16] / pin.name) for pin in pins.files]


def _fetch(pin: Pin, file: Path) -> Path:
    if file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() == pin.sha256:
        return file
    try:
        with urlopen(pin.url, timeout=60) as response:
            data = response.read(MAX_FILE_BYTES + 1)
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(
            f"{pin.url} could not be downloaded: {getattr(error, 'reason', error)}. "
            "If you have a copy, give its path."
        ) from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{pin.url} is over the limit of {MAX_FILE_BYTES >> 20} MiB for one file.")
    if (found := hashlib.sha256(data).hexdigest()) != pin.sha256:
        raise InputError(f"{pin.url} has the SHA-256 {found}, not the pinned {pin.sha256}. It was not kept.")
    try:
        write_whole(file, data)
    except OSError as error:
        raise InputError(
            f"{file} cannot be written: {error.strerror}. Set XDG_CACHE_HOME to a folder that can be."
        ) from None
    return file
