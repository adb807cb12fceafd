"""What lies under one root, listed a folder at a time and corrected by listing again.

A folder's key is its relative path ending in `/`; the root's is empty.
"""

import os
import time
from collections import OrderedDict, deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from atref.files.disk import Disk
from atref.files.ignore import Scope
from atref.files.ignore_files import GITIGNORE, folders_from_git_root, ignore_files, read_patterns
from atref.files.system import LOCAL, Listing
from atref.files.walk import starting_scope, take_git_marker
from atref.index.shards import Shards

# File times can be this coarse, so a time so recent does not rule out a later change.
_TIME_GRAIN_NS = 2_000_000_000
_NO_PATTERNS = Scope()


class _Rules(NamedTuple):
    """A folder's scope, and what it was made from."""

    scope: Scope
    inherited: Scope
    files: Sequence[str] = ()
    lines: Sequence[str] = ()


class _Folder(NamedTuple):
    path: str
    inode: int
    stamp: int | None
    rules: _Rules
    subfolders: tuple[str, ...]
    ignored: tuple[str, ...]


class Tree:
    """Once it holds `max_paths` it enters no more folders, but keeps those it has current.

    Not thread-safe, except for reading `shards.rankers` and `is_truncated`.
    """

    def __init__(self, root: str, respect_gitignore: bool, max_paths: int) -> None:
        self.root = root
        self.shards = Shards()
        self.is_truncated = False
        self._prefix = os.path.join(root, "")
        self._respect_gitignore = respect_gitignore
        self._max_paths = max_paths
        self._folders: dict[str, _Folder] = {}
        self._unlisted: OrderedDict[str, None] = OrderedDict.fromkeys([""])
        self._overfull: set[str] = set()
        self._outdated: deque[str] = deque()
        self._changed: set[str] | None = None
        self._outer_lines: list[str] | None = None
        self._outer_files: list[str] = []
        self._outer_scope = _NO_PATTERNS
        # Ignore files other than a folder's own, and the folders they govern.
        self._governed: dict[str, set[str]] = {}

    def step(self) -> bool:
        """List one more folder, breadth first. False when there is nothing more to do."""
        if self._outdated:
            if (key := self._outdated.popleft()) in self._folders:
                self._list(key)
        elif self._unlisted and self.shards.size < self._max_paths:
            self._list(self._unlisted.popitem(last=False)[0])
        else:
            self.is_truncated = bool(self._unlisted or self._overfull & self._folders.keys())
            return False
        return True

    def note_changes(self, paths: Iterable[str]) -> None:
        """Have the folders that hold these changed paths listed again."""
        keys: set[str] = set()
        for path in paths:
            keys |= self._governed.get(path, set())
            if (key := self._key(path)) in self._folders:
                keys.add(key)
            if (parent := self._key(os.path.dirname(path))) in self._folders:
                keys.add(parent)
                if self._changed is not None:
                    self._changed.add(path)
        self._outdated.extend(sorted(keys))

    def recheck(self, folders: Iterable[str]) -> None:
        """Have those of these unwatched `folders` listed again whose times say they changed."""
        keys = {key for path in folders if (key := self._key(path)) in self._folders}
        keys.update(*self._governed.values())
        for key in sorted(keys & self._folders.keys()):
            folder = self._folders[key]
            files = [*folder.rules.files, *(() if key else self._outer_files)]
            if folder.stamp is None or folder.stamp != _stamp(_status(folder.path), files):
                self._outdated.append(key)

    def take_changes(self) -> set[str]:
        """The absolute paths that changed since the last call. The first call starts the record."""
        changed, self._changed = self._changed, set()
        return changed or set()

    def folders(self) -> list[str]:
        """The folders on which the listing depends, roughly shallowest first."""
        outside = dict.fromkeys(map(os.path.dirname, self._governed))
        return [*outside, *(folder.path for folder in self._folders.values())]

    def _list(self, key: str) -> None:
        inherited = self._inherited_scope(key)
        old = self._folders.get(key)
        path = self._absolute(key)
        status = _status(path)
        files, folders, links = listing = list_folder(path)
        is_git_root = take_git_marker(listing)
        has_rules = self._respect_gitignore and (is_git_root or GITIGNORE in files)
        sources = ignore_files(Disk(), path, is_git_root) if has_rules else []
        stamp = _stamp(status, sources if key else sources + self._outer_files)
        rules = _rules(_NO_PATTERNS if is_git_root else inherited, sources, old)
        if is_git_root and sources:
            self._governed.setdefault(sources[0], set()).add(key)

        # To git, a link is a file wherever it leads.
        ignored = rules.scope.excluded(files + links, is_dir=False)
        if folders:
            ignored |= rules.scope.excluded(folders, is_dir=True)
        if ignored:
            files, folders, links = (
                [name for name in names if name not in ignored] for names in (files, folders, links)
            )
        subfolders = tuple([f"{key}{name}/" for name in folders])
        names = [name + "/" for name in folders + links] + files
        self._overfull.discard(key)
        if len(names) > self._max_paths:
            self._overfull.add(key)
            del names[self._max_paths :]
        inode = status.st_ino if status else 0
        new = self._folders[key] = _Folder(path, inode, stamp, rules, subfolders, tuple(ignored))
        if old is None:
            for child in subfolders:
                self._unlisted[child] = None
            self.shards.put(key, names)
            self._report(key, names, ignored)
        else:
            self._reconcile(key, old, new, names)

    def _reconcile(self, key: str, old: _Folder, new: _Folder, names: list[str]) -> None:
        difference = set(self.shards.names(key)).symmetric_difference(names)
        if difference:
            self.shards.put(key, names)
        self._report(key, difference, set(old.ignored).symmetric_difference(new.ignored))
        is_other_folder = old.inode != new.inode
        if is_other_folder:
            self._report(key, [""], names, new.ignored)
        kept = set(old.subfolders).intersection(new.subfolders)
        self._forget([child for child in old.subfolders if child not in kept])
        self._unlisted.update((child, None) for child in new.subfolders if child not in kept)
        if is_other_folder or new.rules.scope is not old.rules.scope:
            self._outdated.extend(kept)

    def _forget(self, keys: list[str]) -> None:
        while keys:
            key = keys.pop()
            self._unlisted.pop(key, None)
            if folder := self._folders.pop(key, None):
                self._report(key, self.shards.names(key), folder.ignored)
                self.shards.put(key, ())
                keys += folder.subfolders

    def _inherited_scope(self, key: str) -> Scope:
        if not key:
            return self._read_outer_scope()
        above, slash, name = key[:-1].rpartition("/")
        return self._folders[above + slash].rules.scope.enter(name)

    def _read_outer_scope(self) -> Scope:
        if self._respect_gitignore and not os.path.lexists(self._prefix + ".git"):
            disk = Disk()
            above = folders_from_git_root(disk, self.root)
            self._outer_files = [
                file for at in above for file in ignore_files(disk, at, at == above[0])
            ]
            for file in self._outer_files:
                self._governed.setdefault(file, set()).add("")
            lines = [
                line for file in self._outer_files for line in (file, *read_patterns(disk, [file]))
            ]
            if lines != self._outer_lines:
                self._outer_lines, self._outer_scope = lines, starting_scope(disk, self.root)
        return self._outer_scope

    def _report(self, key: str, *groups: Iterable[str]) -> None:
        if self._changed is not None:
            self._changed.update(self._absolute(key + name) for names in groups for name in names)

    def _absolute(self, relative: str) -> str:
        if not relative:
            return self.root
        return self._prefix + relative.removesuffix("/").replace("/", os.sep)

    def _key(self, path: str) -> str:
        """The key that `path` has if it is a folder; one that no folder has if it is outside."""
        if path == self.root:
            return ""
        if not path.startswith(self._prefix):
            return "/"
        return path[len(self._prefix) :].replace(os.sep, "/") + "/"


def _rules(inherited: Scope, files: list[str], old: _Folder | None) -> _Rules:
    """The scope stays the same object while its patterns do, which spares the folders below."""
    if not files:
        return _Rules(inherited, inherited)
    lines = read_patterns(Disk(), files)
    if old and old.rules.inherited is inherited and old.rules.lines == lines:
        return old.rules._replace(files=files)
    return _Rules(inherited.extended(lines), inherited, files, lines)


def list_folder(path: str) -> Listing:
    try:
        return LOCAL.listing(path)
    except OSError:
        return Listing([], [], [])


def _status(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)
    except (OSError, ValueError):
        return None


def _stamp(folder: os.stat_result | None, ignore_files: Iterable[str]) -> int | None:
    """A number that changes with a folder's entries and patterns; None if it might not."""
    settled = time.time_ns() - _TIME_GRAIN_NS
    stamp = 0
    for status in (folder, *map(_status, ignore_files)):
        if status:
            if status.st_mtime_ns > settled:
                return None
            stamp = hash((stamp, status.st_ino, status.st_mtime_ns, status.st_ctime_ns))
    return stamp
