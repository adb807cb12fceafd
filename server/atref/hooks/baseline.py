"""The findings as last seen, and a quick test of whether they may have changed since."""

from __future__ import annotations

import os
import stat
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from atref.hooks.folders import Folders
    from atref.hooks.store import Store

MISSING, FOLDER, UNSETTLED = "", "folder", "?"
"""Stamps. A file's, and that of a folder whose names matter, holds its size and times."""
_FILE = "baseline.json"
_MAX_SCANNED = 2000
# File times come from a clock that lags by up to one tick.
_TICK_NANOSECONDS = 20_000_000
# Every document's path holds one of these. The model decides which really are documents.
_HINTS = ("claude", "agents", "skill", "commands", ".prompt", ".atref", "mulmo", "repo.json")
_ENDINGS = (".md", ".mdc", ".json", ".toml", ".prompt", ".txt", ".markdown")
_NOT_SCANNED = ("node_modules", "__pycache__", "worktrees")


class Baseline:
    def __init__(
        self,
        scope: list[str],
        taken_at: int,
        documents: list[str],
        findings: list[list[str]],
        stamps: dict[str, str],
    ) -> None:
        self.scope = scope
        """The start folder, then the added ones."""
        self.taken_at = taken_at
        self.documents = documents
        self.findings = findings
        """Each is a file, a rule and the text that it is about."""
        self.stamps = stamps
        """Of every path that the findings depend on."""

    @classmethod
    def load(cls, store: Store) -> Baseline | None:
        try:
            return cls(**store.read(_FILE))
        except TypeError:
            return None

    def save(self, store: Store) -> None:
        store.write(_FILE, vars(self))

    def is_outdated(self, folders: Folders, named: Sequence[str] = ()) -> bool:
        return (
            self.scope != scope_of(folders)
            or any(stamp(path, old != FOLDER) != old for path, old in self.stamps.items())
            or any(self.arrivals(named))
        )

    def arrivals(self, named: Sequence[str]) -> Iterator[str]:
        """Files that may be documents, and were written since.

        A walk of a large tree would take too long after each tool call. So this looks at what the
        call named, and at the top of the tree.
        """
        start = self.scope[0]
        inside = [path for path in named if path.startswith(os.path.join(start, ""))]
        now = time.time_ns()
        for path in {*named, *_nearest_files(inside), *_nearest_files([start])}:
            below = path.removeprefix(start).lower()
            may_count = below.endswith(_ENDINGS) and any(hint in below for hint in _HINTS)
            if may_count and is_written_between(path, self.taken_at, now):
                yield path


def scope_of(folders: Folders) -> list[str]:
    return [folders.start, *folders.add_dirs]


def stamp(path: str, with_names: bool) -> str:
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return MISSING
    if stat.S_ISDIR(status.st_mode) and not with_names:
        return FOLDER
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def is_written_between(path: str, earliest: int, latest: int) -> bool:
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return False
    times = (status.st_mtime_ns, status.st_ctime_ns)
    return any(earliest - _TICK_NANOSECONDS <= each <= latest + _TICK_NANOSECONDS for each in times)


def _nearest_files(folders: list[str]) -> Iterator[str]:
    """Breadth first, and `.claude` before all else."""
    pending, left = folders[::-1], _MAX_SCANNED
    while pending and left > 0:
        try:
            with os.scandir(pending.pop()) as listing:
                entries = [entry for entry, _ in zip(listing, range(_MAX_SCANNED), strict=False)]
        except (OSError, ValueError):
            continue
        left -= len(entries)
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                if entry.name.endswith(_ENDINGS):
                    yield entry.path
            elif entry.name in _NOT_SCANNED:
                continue
            elif f"{os.sep}.claude" in entry.path:
                pending.append(entry.path)
            elif not entry.name.startswith("."):
                pending.insert(0, entry.path)
