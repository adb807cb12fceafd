"""The one interface through which atref reads a tree of files, and the real disk behind it."""

import os
import stat
import sys
from collections.abc import Hashable
from enum import Enum, auto
from typing import NamedTuple, Protocol


class Kind(Enum):
    FILE = auto()
    FOLDER = auto()
    LINK = auto()
    SPECIAL = auto()
    MISSING = auto()


class Status(NamedTuple):
    kind: Kind
    size: int = 0
    stamp: tuple[object, ...] = ()
    """Differs once the content does."""
    changed_at: int = 0
    """In nanoseconds since the epoch."""


class Listing(NamedTuple):
    files: list[str]
    """Whatever is neither a folder nor a link to one."""
    folders: list[str]
    links: list[str]
    """Links to folders."""


class System(Hashable, Protocol):
    """Paths are absolute, with no link above their last name. Any call may raise `OSError`."""

    def status(self, path: str) -> Status:
        """Of a link itself, not of its target."""

    def read_link(self, path: str) -> str: ...

    def read(self, path: str, limit: int) -> bytes: ...

    def names(self, folder: str) -> list[str]: ...

    def listing(self, folder: str) -> Listing:
        """The names by kind, which a walk needs and would otherwise ask for one by one."""


class LocalSystem:
    def status(self, path: str) -> Status:
        status = os.lstat(path)
        changed = max(status.st_mtime_ns, status.st_ctime_ns)
        kind = _KINDS.get(stat.S_IFMT(status.st_mode), Kind.SPECIAL)
        return Status(kind, status.st_size, (status.st_ino, status.st_mtime_ns, changed), changed)

    def read_link(self, path: str) -> str:
        return os.readlink(path).removeprefix("\\\\?\\")

    def read(self, path: str, limit: int) -> bytes:
        with open(path, "rb") as file:
            return file.read(limit)

    def names(self, folder: str) -> list[str]:
        return os.listdir(folder)

    def listing(self, folder: str) -> Listing:
        files, folders, links = listing = Listing([], [], [])
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.is_file(follow_symlinks=False):
                    files.append(entry.name)
                elif entry.is_dir(follow_symlinks=False):
                    (links if _is_junction(entry) else folders).append(entry.name)
                else:
                    (links if _links_to_folder(entry) else files).append(entry.name)
        return listing


LOCAL = LocalSystem()
_KINDS = {stat.S_IFREG: Kind.FILE, stat.S_IFDIR: Kind.FOLDER, stat.S_IFLNK: Kind.LINK}


def _is_junction(entry: os.DirEntry[str]) -> bool:
    if sys.platform == "win32":
        return entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return False


def _links_to_folder(entry: os.DirEntry[str]) -> bool:
    try:
        # Windows would send the user's credentials to the host that such a link names.
        is_network = os.readlink(entry).upper().startswith("\\\\?\\UNC\\")
        return not is_network and entry.is_dir()
    except (OSError, ValueError):
        return False
