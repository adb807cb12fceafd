"""What became of a path that is gone. Cheap to import: libgit2 loads at the first question."""

import os
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from atref.files.disk import Disk
from atref.files.git import git_root
from atref.files.paths import relative

if TYPE_CHECKING:
    from atref.history.timeline import Timeline

# An open repository holds files open, so each lasts only as long as one look at the disk.
_timelines: WeakKeyDictionary[Disk, dict[str, "Timeline | None"]] = WeakKeyDictionary()


def renamed_to(disk: Disk, path: str) -> str | None:
    """Where a missing file or folder is now, if git knows of a rename with one meaning."""
    found = _timeline_of(disk, path)
    if not found:
        return None
    timeline, root, way = found
    new = timeline.follow(way)
    now = new and os.path.normpath(os.path.join(root, new))
    return now if now and disk.exists(now) else None


def was_tracked(disk: Disk, path: str) -> bool:
    """Whether the index or a recent commit has a path."""
    found = _timeline_of(disk, path)
    return found is not None and found[0].last_seen(found[2]) is not None


def _timeline_of(disk: Disk, path: str) -> "tuple[Timeline, str, str] | None":
    real = disk.real(path)
    root = git_root(disk, os.path.dirname(real))
    if root is None:
        return None
    from atref.history.timeline import open_timeline

    known = _timelines.setdefault(disk, {})
    if root not in known:
        known[root] = open_timeline(disk, root)
    timeline = known[root]
    return (timeline, root, relative(real, root)) if timeline else None
