"""The files below a folder that git does not ignore, for a caller that asks again and again."""

import os
import time
from collections.abc import Iterator
from functools import lru_cache
from itertools import count

from atref.files.disk import Disk
from atref.files.ignore_files import GITIGNORE
from atref.files.system import System
from atref.files.walk import Walk
from atref.syntax.records import NamedTuple

# A smaller tree is listed about as quickly as it is checked for changes.
_WORTH_KEEPING = 500
_SETTLE_NANOSECONDS = 2_000_000_000


class Folder(NamedTuple):
    way: str
    """Empty, or as `a/b/`."""
    files: list[str]
    folded: str
    """The way and all names in lower case, for a quick look."""


class UnignoredFiles:
    """Walks only as far as anyone looks, and no part twice."""

    def __init__(self, disk: Disk, root: str) -> None:
        self._disk = disk
        self._root = root
        self._walk = Walk(disk)
        self._seen: list[Folder] = []
        self._rest = self._folders()

    @property
    def has_gaps(self) -> bool:
        return bool(self._walk.unreadable)

    def __iter__(self) -> Iterator[Folder]:
        for index in count():
            if index == len(self._seen):
                if (folder := next(self._rest, None)) is None:
                    return
                self._seen.append(folder)
            yield self._seen[index]

    def _folders(self) -> Iterator[Folder]:
        system, started = self._disk.system, time.time_ns()
        kept = _kept(system, self._root)
        if kept and self._last_change(kept[0][1]) < kept[0][0] - _SETTLE_NANOSECONDS:
            yield from kept[0][1]
            return
        for way, files in self._walk.unignored_files(self._root):
            yield Folder(way, files, "\n".join([way, *files]).lower())
        is_worth_it = len(self._seen) > _WORTH_KEEPING and not self.has_gaps
        kept[:] = [(started, self._seen)] if is_worth_it else []

    def _last_change(self, folders: list[Folder]) -> float:
        ways = [folder.way or "." for folder in folders]
        ways += [folder.way + GITIGNORE for folder in folders if GITIGNORE in folder.files]
        real, status = os.path.join(self._disk.real(self._root), ""), self._disk.system.status
        try:
            return max(status(os.path.normpath(real + way)).changed_at for way in ways)
        except OSError:
            return float("inf")


@lru_cache(maxsize=4)
def _kept(_system: System, _root: str) -> list[tuple[int, list[Folder]]]:
    """The last whole walk, and when it began."""
    return []
