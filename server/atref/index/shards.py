"""Paths by folder, searchable while they change.

A Ranker cannot be edited, so folders are grouped into shards small enough to rebuild at once.
"""

from atref.index.rank import Ranker

SHARD_SIZE = 8192


class _Shard:
    def __init__(self) -> None:
        self.folders: dict[str, tuple[str, ...]] = {}
        self.size = 0
        self.rankers: list[Ranker] = []


class Shards:
    """One thread writes; any may read `rankers`, which only `publish` replaces."""

    def __init__(self) -> None:
        self.rankers: tuple[Ranker, ...] = ()
        self.size = 0
        self._shards: list[_Shard] = []
        self._shard_of: dict[str, _Shard] = {}
        self._stale: set[_Shard] = set()

    def get(self, folder: str) -> tuple[str, ...]:
        shard = self._shard_of.get(folder)
        return shard.folders[folder] if shard else ()

    def put(self, folder: str, paths: tuple[str, ...]) -> None:
        """Replace the paths that lie directly in `folder`."""
        shard = self._shard_of.get(folder)
        if shard is None:
            if not paths:
                return
            if not self._shards or self._shards[-1].size + len(paths) > SHARD_SIZE:
                self._shards.append(_Shard())
            shard = self._shard_of[folder] = self._shards[-1]
        growth = len(paths) - len(shard.folders.pop(folder, ()))
        shard.size += growth
        self.size += growth
        if paths:
            shard.folders[folder] = paths
        else:
            del self._shard_of[folder]
        self._stale.add(shard)

    def publish(self) -> None:
        while self._stale:
            shard = self._stale.pop()
            paths = [path for paths in shard.folders.values() for path in paths]
            starts = range(0, len(paths), SHARD_SIZE)
            shard.rankers = [Ranker(paths[start : start + SHARD_SIZE]) for start in starts]
        self._shards = [shard for shard in self._shards if shard.size]
        self.rankers = tuple(ranker for shard in self._shards for ranker in shard.rankers)
