"""The flags by which `verify` and `publish` get a study's pinned file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tarebench.core.errors import InputError
from tarebench.publish.evidence.files import FileSources


def add_file_sources(parser: ArgumentParser) -> None:
    parser.add_argument("--download", action="store_true", help="fetch the files that evidence/ pins")
    parser.add_argument(
        "--copy",
        action="append",
        default=[],
        type=Path,
        metavar="PATH",
        help="your copy of a pinned file, or a folder that holds some; repeatable",
    )


def file_sources(args: Namespace) -> FileSources:
    if absent := [path for path in args.copy if not path.exists()]:
        raise InputError(f"--copy: there is no file or folder {absent[0]}.")
    return FileSources(args.copy, args.download)
