"""From the shared flags to a setup."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from atref.claude.user import current_user
from atref.cli.terminal import CannotRun
from atref.model.server_access import ServerAccess
from atref.model.setup import Setup
from atref.resources.limits import Timing


def add_start_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--start-dir", metavar="DIR", help="where Claude Code is launched")


def add_launch_flags(parser: ArgumentParser) -> None:
    add_start_flag(parser)
    for name in ("--add-dir", "--plugin-dir"):
        parser.add_argument(
            name, action="append", default=[], metavar="DIR", help="as for Claude Code"
        )
    parser.add_argument("--mcp", action="store_true", help="connect to approved MCP servers")


@contextmanager
def setup_from(arguments: Namespace, folders: Sequence[str] = ()) -> Iterator[Setup]:
    here = os.path.realpath(os.getcwd())
    start = arguments.start_dir and os.path.realpath(_folder("--start-dir", arguments.start_dir))
    added = [_folder("--add-dir", each) for each in getattr(arguments, "add_dir", [])]
    plugins = [_folder("--plugin-dir", each) for each in getattr(arguments, "plugin_dir", [])]
    patience = Timing.connect_seconds + Timing.list_seconds
    servers = ServerAccess(getattr(arguments, "mcp", False), wait=patience)
    try:
        yield Setup(
            current_user(), servers, here, folders or [start or here], start, added, plugins
        )
    finally:
        servers.close()


def _folder(flag: str, written: str) -> str:
    path = os.path.abspath(os.path.expanduser(written))
    if not os.path.isdir(path):
        raise CannotRun(f"{flag} {written}: no such folder.")
    return path


def locate(written: str) -> str:
    """A path argument. A file's own name and any `.claude` above it give it its role, so stay."""
    if not os.path.exists(written):
        raise CannotRun(f"{written}: no such file or folder.")
    if os.path.isdir(written):
        return os.path.realpath(written)
    if not os.path.isfile(written):
        raise CannotRun(f"{written}: not a regular file.")
    if not os.access(written, os.R_OK):
        raise CannotRun(f"{written}: permission denied.")
    path = os.path.abspath(written)
    head, marker, below = path.partition(f"{os.sep}.claude{os.sep}")
    folder, name = (head or os.sep, marker[1:] + below) if marker else os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)
