"""A checkout's recent states: 0 is the index, 1 is HEAD, 2 its first parent, and so on."""

import os
import posixpath
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile

import pygit2
from pygit2.enums import DeltaStatus, DiffFind

from atref.files.disk import Disk
from atref.files.git_index import GitIndex, git_index
from atref.history.repository import GIT_ERRORS, NoHistory, open_repository

RECENT_COMMITS = 2000
# Comparing contents costs the files that went times those that came.
_MAX_PAIRS = 250_000
_EMPTY = pygit2.hash(b"")


def open_timeline(disk: Disk, root: str) -> "Timeline | None":
    try:
        return Timeline(open_repository(disk, root), git_index(disk, root))
    except NoHistory:
        return None


class Timeline:
    """Paths are from the root, with `/`. What git cannot read counts as unknown."""

    def __init__(self, repository: pygit2.Repository, index: GitIndex) -> None:
        self._repository = repository
        self._index = index
        self._trees = list(islice(_first_parents(repository), RECENT_COMMITS))
        self._versions = {"": list(enumerate(self._trees, 1))}
        self._steps: dict[int, _Step] = {}

    def last_seen(self, path: str) -> int | None:
        if self._index.has(path):
            return 0
        folder, name = posixpath.split(path)
        with suppress(*GIT_ERRORS):
            return next((age for age, tree in self._versions_of(folder) if name in tree), None)
        return None

    def follow(self, path: str) -> str | None:
        """Through each rename since the path was last seen."""
        age = self.last_seen(path)
        if not age:
            return None
        with suppress(*GIT_ERRORS):
            for newer in reversed(range(age)):
                if not (path in self._trees[newer - 1] if newer else self._index.has(path)):
                    if not (moved := self._step(newer).destination(path)):
                        return None
                    path = moved
            return path
        return None

    def _versions_of(self, folder: str) -> list[tuple[int, pygit2.Tree]]:
        """Each content that a folder had, with the youngest state that had it."""
        if folder not in self._versions:
            above, name = posixpath.split(folder)
            by_id: dict[pygit2.Oid, tuple[int, pygit2.Tree]] = {}
            for age, tree in self._versions_of(above):
                if name in tree and isinstance(entry := tree[name], pygit2.Tree):
                    by_id.setdefault(entry.id, (age, entry))
            self._versions[folder] = list(by_id.values())
        return self._versions[folder]

    def _step(self, newer: int) -> "_Step":
        if newer not in self._steps:
            old = self._trees[newer]
            self._steps[newer] = _Step(
                old.diff_to_tree(self._trees[newer - 1])
                if newer
                else old.diff_to_index(self._repository.index)
            )
        return self._steps[newer]


class _Step:
    """The renames from one state to the next."""

    def __init__(self, diff: pygit2.Diff) -> None:
        self._gone: dict[str, pygit2.Oid] = {}
        self._come: dict[pygit2.Oid, list[str]] = {}
        for delta in diff.deltas:
            if delta.status == DeltaStatus.DELETED:
                self._gone[_path(delta.old_file)] = delta.old_file.id
            elif delta.status == DeltaStatus.ADDED:
                self._come.setdefault(delta.new_file.id, []).append(_path(delta.new_file))
        self._edited = self._edited_renames(diff)

    def destination(self, path: str) -> str | None:
        if path in self._gone:
            return self._of_file(path)
        # A folder was renamed if most of its files went to one place, and none to another.
        inside = [each for each in self._gone if each.startswith(path + "/")]
        places = Counter(
            new.removesuffix(old[len(path) :])
            for old in inside
            if (new := self._of_file(old)) and new.endswith(old[len(path) :])
        )
        is_clear = len(places) == 1 and 2 * places.total() >= len(inside)
        return next(iter(places)) if is_clear else None

    def _of_file(self, path: str) -> str | None:
        copies = self._come.get(self._gone[path])
        if not copies:
            return self._edited.get(path)
        if len(copies) == 1 and self._gone[path] != _EMPTY:
            return copies[0]
        # Git pairs files of the same content by chance. The names have to tell.
        scores = {copy: _shared_tail(path, copy) for copy in copies}
        best = max(scores.values())
        closest = [copy for copy in copies if scores[copy] == best]
        return closest[0] if best and len(closest) == 1 else None

    def _edited_renames(self, diff: pygit2.Diff) -> dict[str, str]:
        unpaired = any(each not in self._come for each in self._gone.values())
        if unpaired and len(self._gone) * len(self._come) <= _MAX_PAIRS:
            with suppress(*GIT_ERRORS):  # A partial clone lacks old contents.
                diff.find_similar(DiffFind.FIND_RENAMES)
                renames = (each for each in diff.deltas if each.status == DeltaStatus.RENAMED)
                return {_path(each.old_file): _path(each.new_file) for each in renames}
        return {}


def _first_parents(repository: pygit2.Repository) -> Iterator[pygit2.Tree]:
    with suppress(*GIT_ERRORS, IndexError):
        commit = repository.head.peel(pygit2.Commit)
        while True:
            yield commit.tree
            commit = repository[commit.parent_ids[0]].peel(pygit2.Commit)


def _path(file: pygit2.DiffFile) -> str:
    return os.fsdecode(file.raw_path)


def _shared_tail(first: str, second: str) -> int:
    """How many names two paths have in common at their end."""
    return sum(takewhile(bool, map(str.__eq__, first.split("/")[::-1], second.split("/")[::-1])))
