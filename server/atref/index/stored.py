"""A root's paths in a file, for a process that answers one query and ends.

Each run compares the folders' times with the stored ones, and lists only those that differ. What
it cannot do by its deadline is stored for the next. Runs at once do not wait for each other: each
replaces the file whole, with a state that is true in itself.
"""

import marshal
import os
import time
import zlib
from bisect import bisect_right
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache
from itertools import accumulate, chain, islice, takewhile

from atref import __version__
from atref.files.walk import is_broad
from atref.index.left_out import Tracked, tracked_files
from atref.index.rank import SHORTLISTED, rank_texts, shortlist
from atref.index.tree import MAX_BROAD_PATHS, MAX_PATHS, Tree

_FORMAT = (1, __version__)
_KEPT_SECONDS = 30 * 24 * 3600
# More folders than this are not looked at again at each key of one word.
_MANY_FOLDERS = 1000
_TRUSTED_SECONDS = 2.0


class _Names:
    def __init__(self) -> None:
        self.joined: dict[str, str] = {}
        self.size = 0

    def names(self, key: str, among: Iterable[str] | None = None) -> list[str]:
        names = self.joined[key].split("\0") if key in self.joined else []
        return names if among is None else [*set(among).intersection(names)]

    def edit(self, key: str, added: Collection[str], removed: Collection[str]) -> None:
        gone = set(removed)
        if names := [*(name for name in self.names(key) if name not in gone), *added]:
            self.joined[key] = "\0".join(names)
        else:
            self.joined.pop(key, None)
        self.size += len(added) - len(removed)


class StoredRoot:
    def __init__(self, folder: str, root: str, respect_gitignore: bool, deadline: float) -> None:
        """`folder` holds the files. `deadline` is by `time.monotonic`."""
        self._identity = (_FORMAT, root, respect_gitignore)
        self._file = os.path.join(folder, f"{zlib.crc32(ascii(self._identity).encode()):08x}")
        self._names = _Names()
        limit = MAX_BROAD_PATHS if is_broad(root) else MAX_PATHS
        self.tree = Tree(root, respect_gitignore, limit, self._names)
        self._tracked = Tracked([])
        self._refresh(self._load(), deadline)

    def search(self, query: str, limit: int) -> list[tuple[str, float]]:
        """Relative paths and their scores, as the live index gives them."""
        paths = self._shortlist(query, limit) + self._tracked.paths
        return [(paths[index], score) for index, score in rank_texts(query, paths, limit)]

    def _shortlist(self, query: str, limit: int) -> list[str]:
        joined, names = self._names.joined, cache(self._names.names)
        if not query or self._names.size <= SHORTLISTED:
            every = ([key + name for name in names(key)] for key in joined)
            return list(islice(chain.from_iterable(every), SHORTLISTED))
        found = shortlist(
            query,
            (row.replace("/", "") for row in joined.values()),
            (key + row.replace("\0", "\0" + key) for key, row in joined.items()),
            limit,
        )
        keys = list(joined)
        starts = list(accumulate([row.count("\0") + 1 for row in joined.values()], initial=0))
        rows = ((bisect_right(starts, index) - 1, index) for index in found)
        return [keys[row] + names(keys[row])[index - starts[row]] for row, index in rows]

    def _refresh(self, checked_at: float, deadline: float) -> None:
        tree, now, has_changed = self.tree, time.time(), False
        keys = tree.listed()
        is_due = len(keys) <= _MANY_FOLDERS or not 0 <= now - checked_at < _TRUSTED_SECONDS
        if is_due:
            batches = (keys[at : at + 100] for at in range(0, len(keys), 100))
            for batch in takewhile(lambda _: time.monotonic() < deadline, batches):
                tree.recheck(batch)
        while tree.step():
            has_changed = True
            if time.monotonic() >= deadline:
                break
        else:
            before, self._tracked = self._tracked, tracked_files(tree, self._tracked)
            has_changed |= self._tracked != before
        # Without a place to write, each run lists anew.
        with suppress(OSError):
            if has_changed:
                self._save()
            checked_at = now if is_due else checked_at
            os.utime(self._file, (checked_at, checked_at))

    def _load(self) -> float:
        """When the stored folders were last looked at. A damaged file counts as none."""
        try:
            with open(self._file, "rb") as file:
                checksum, data = file.read(4), file.read()
                checked_at = os.fstat(file.fileno()).st_mtime
            if checksum != zlib.crc32(data).to_bytes(4):
                return 0
            identity, state = marshal.loads(data)
        except (OSError, ValueError, EOFError):
            return 0
        if identity != self._identity:
            return 0
        tree, self._names.joined, self._names.size, tracked = state
        self.tree.restore(tree)
        self._tracked = Tracked(*tracked)
        return checked_at

    def _save(self) -> None:
        state = self.tree.state(), self._names.joined, self._names.size, tuple(self._tracked)
        data = marshal.dumps((self._identity, state))  # type: ignore[arg-type]
        folder, draft = os.path.dirname(self._file), f"{self._file}.{os.getpid()}"
        os.makedirs(os.path.dirname(folder), 0o700, exist_ok=True)
        os.makedirs(folder, 0o700, exist_ok=True)
        try:
            with open(draft, "wb") as file:
                file.write(zlib.crc32(data).to_bytes(4) + data)
            os.replace(draft, self._file)
        except OSError:
            os.unlink(draft)
            raise
        for entry in list(os.scandir(folder)):
            if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                os.unlink(entry)
