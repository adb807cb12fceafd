"""The project's files, in which a fix looks for one that has moved."""

import os
import time
from collections.abc import Iterator
from itertools import islice, takewhile

from atref.files.walk import find_files, is_broad
from atref.hooks.store import Store

_FILE = "files"
_WALK_SECONDS = 5
# A prompt can wait for a walk of so many.
_FEW = 1000


def walk(store: Store, start: str) -> list[str]:
    """All that a few seconds find. A long list is kept, for the prompts to come."""
    end = time.monotonic() + _WALK_SECONDS
    paths = list(takewhile(lambda _: time.monotonic() < end, _files(start)))
    if len(paths) > _FEW:
        prefix = os.path.join(start, "")
        store.write(_FILE, os.fsencode("\0".join(["", *paths, ""]).replace(f"\0{prefix}", "\0")))
    return paths


def quick_search(store: Store, start: str, name: str) -> Iterator[str]:
    """Paths that end in `name`, from the kept list, or else from the start of a walk."""
    kept, ending, at = store.read_bytes(_FILE), os.fsencode(name) + b"\0", 0
    if not kept:
        yield from islice(_files(start), _FEW)
    while name and (at := kept.find(ending, at + 1)) > 0:
        below = kept[kept.rfind(b"\0", 0, at) + 1 : at + len(ending) - 1]
        yield os.path.join(start, os.fsdecode(below))


def _files(start: str) -> Iterator[str]:
    return iter(()) if is_broad(start) else find_files(start, bool)
