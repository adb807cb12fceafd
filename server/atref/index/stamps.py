"""Telling from file times whether something may have changed."""

import os
import time

# File times can be this coarse, so a time so recent does not rule out a later change.
TIME_GRAIN_NS = 2_000_000_000

Stamp = tuple[int, ...]
"""The inode, and then the times if they can be trusted. Empty for what is missing."""


def stamp_of(path: str) -> Stamp:
    stamp = _look(path)
    return stamp[:1] if stamp and abs(time.time_ns() - stamp[1]) < TIME_GRAIN_NS else stamp


def still_holds(stamp: Stamp, path: str) -> bool:
    """Whether a file's content, or a folder's names, are surely as when the stamp was taken."""
    return stamp == _look(path)


def _look(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    return status.st_ino, status.st_mtime_ns, status.st_ctime_ns
