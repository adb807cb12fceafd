"""Paths by folder, searchable while they change.

A Ranker cannot be edited, so folders are grouped into shards small enough to rebuild at once.
Names are kept joined: a string object for each path would be a third of the index's memory.
"""

from array import array
from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import add

from atref.index.rank import Ranker

SHARD_SIZE = 8192


class _Paths:
    """Each of `names` in the folder at the same position."""

    def __init__(self, folders: list[str], names: list[str]) -> None:
        self._folders = folders
        self._names = "\0".join(names)
        self._lengths_before = array("I", accumulate(map(len, names), initial=0))

    def __getitem__(self, index: int) -> str:
        start, end = self._lengths_before[index], self._lengths_before[index + 1]
        return self._folders[index] + self._names[start + index : end + index]

    def __iter__(self) -> Iterator[str]:
        return map(add, self._folders, self._names.split("\0"))


class _Shard:
    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        self.size = 0
        self.rankers: list[Ranker] = []

    def rebuild(self) -> None:
        folders: list[str] = []
        names: list[str] = []
        depths: list[int] = []
        for folder, joined in self.names.items():
            names += joined.split("\0")
            folders += [folder] * (len(names) - len(folders))
            depths += [folder.count("/")] * (len(names) - len(depths))
        parts = [slice(start, start + SHARD_SIZE) for start in range(0, len(names), SHARD_SIZE)]
        self.rankers = [Ranker(_Paths(folders[part], names[part]), depths[part]) for part in parts]


class Shards:
    """One thread writes; any may read `rankers`, which only `publish` replaces.

    A folder is given as the prefix of its paths: empty, or ending in `/`.
    """

    def __init__(self) -> None:
        self.rankers: tuple[Ranker, ...] = ()
        self.size = 0
        self._shards: list[_Shard] = []
        self._shard_of: dict[str, _Shard] = {}
        self._stale: set[_Shard] = set()

    def names(self, folder: str) -> list[str]:
        shard = self._shard_of.get(folder)
        return shard.names[folder].split("\0") if shard else []

    def put(self, folder: str, names: Sequence[str]) -> None:
        """Replace the names that lie directly in `folder`."""
        growth = len(names) - len(self.names(folder))
        shard = self._shard_of.get(folder)
        if shard is None:
            if not names:
                return
            if not self._shards or self._shards[-1].size + growth > SHARD_SIZE:
                self._shards.append(_Shard())
            shard = self._shard_of[folder] = self._shards[-1]
        if names:
            shard.names[folder] = "\0".join(names)
        else:
            del shard.names[folder], self._shard_of[folder]
        shard.size += growth
        self.size += growth
        self._stale.add(shard)

    def publish(self) -> None:
        while self._stale:
            self._stale.pop().rebuild()
        self._shards = [shard for shard in self._shards if shard.size]
        self.rankers = tuple(ranker for shard in self._shards for ranker in shard.rankers)
