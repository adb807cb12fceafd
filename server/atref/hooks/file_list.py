"""The project's files, in which a fix looks for one that has moved."""

import os
import time
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile

from atref.claude.file_kinds import EXEMPT
from atref.files.disk import Disk
from atref.files.walk import Walk, Wanted, is_broad
from atref.hooks.store import Store

_FILE = "files"
_WALK_SECONDS = 5
# A prompt can wait for a walk of so many.
_FEW = 500


class FileList(Walk):
    """Walks the start folder once, for documents and fixes alike, and for a few seconds at most."""

    def __init__(self, store: Store, start: str) -> None:
        super().__init__(Disk(), EXEMPT)
        self._store, self._start = store, start

    def find_files(self, root: str, wanted: Wanted) -> Iterator[str]:
        if root != self._start:
            return super().find_files(root, wanted)
        return (path for path in self._all if wanted(path.rpartition(os.sep)[2]))

    def named(self, name: str) -> list[str]:
        return list(self.find_files(self._start, name.__eq__))

    def named_at_last_walk(self, name: str) -> list[str]:
        """Without a long walk: a large project's list is kept from the last one."""
        kept = self._store.read_bytes(_FILE)
        paths = self._kept_paths(kept, name) if kept else islice(self._walk(), _FEW)
        return [path for path in paths if os.path.basename(path) == name]

    def _kept_paths(self, kept: bytes, name: str) -> Iterator[str]:
        ending, at = name.encode(errors="replace") + b"\0", 0
        while name and (at := kept.find(ending, at + 1)) > 0:
            below = kept[kept.rfind(b"\0", 0, at) + 1 : at + len(ending) - 1]
            yield os.path.join(self._start, os.fsdecode(below))

    @cached_property
    def _all(self) -> list[str]:
        end = time.monotonic() + _WALK_SECONDS
        paths = list(takewhile(lambda _: time.monotonic() < end, self._walk()))
        if len(paths) > _FEW:
            prefix = os.path.join(self._start, "")
            text = "\0".join(["", *paths, ""]).replace(f"\0{prefix}", "\0")
            self._store.write(_FILE, os.fsencode(text))
        else:
            self._store.discard(_FILE)
        return paths

    def _walk(self) -> Iterator[str]:
        return iter(()) if is_broad(self._start) else super().find_files(self._start, bool)
