"""One consistent look at the disk, with open buffers laid over it."""

import codecs
import os
import stat
import time
from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import NamedTuple, TypeVar, cast

from atref.files.cache import keep_latest
from atref.files.paths import fold, is_network

T = TypeVar("T")
MAX_READ = 4 * 1024 * 1024
_MAX_LINKS = 40
# File times are coarse, so a file this fresh may change again and keep its time.
_SETTLE_NANOSECONDS = 2_000_000_000


class Kind(Enum):
    FILE = auto()
    FOLDER = auto()
    SPECIAL = auto()
    MISSING = auto()


class Entry(NamedTuple):
    kind: Kind
    real: str
    """The path with all links followed."""
    size: int = 0
    version: tuple[int, ...] = ()
    """Differs once the content does."""


class Disk:
    """Answers are remembered, so make a new one whenever something may have changed."""

    def __init__(self, buffers: Mapping[str, str] | None = None) -> None:
        self._buffers = buffers or {}
        """Unsaved text by real path."""
        self._saved: dict[str, Entry] = {}
        self._taken_at = time.time_ns()
        self.listed: set[str] = set()
        """Folders whose list of names was asked for."""

    @property
    def consulted(self) -> Mapping[str, Entry]:
        """Every path looked at so far: what the answers depend on."""
        return self._saved

    def entry(self, path: str) -> Entry:
        saved = self._look(path, _MAX_LINKS)
        text = self._buffers.get(saved.real)
        if text is None:
            return saved
        return Entry(Kind.FILE, saved.real, len(text.encode(errors="replace")))

    def real(self, path: str) -> str:
        return self._look(path, _MAX_LINKS).real

    def is_file(self, path: str) -> bool:
        return self.entry(path).kind is Kind.FILE

    def is_folder(self, path: str) -> bool:
        return self._look(path, _MAX_LINKS).kind is Kind.FOLDER

    def exists(self, path: str) -> bool:
        return self.entry(path).kind is not Kind.MISSING

    def text(self, path: str, limit: int = MAX_READ) -> str | None:
        """Up to `limit` bytes of a regular file. Bytes that are not UTF-8 become surrogates."""
        text = self._buffers.get(self.real(path))
        return self.saved_text(path, limit) if text is None else text

    def saved_text(self, path: str, limit: int = MAX_READ) -> str | None:
        entry = self._look(path, _MAX_LINKS)
        if entry.kind is not Kind.FILE:
            return None
        return _text((entry.real, limit), entry)

    def has_bom(self, path: str) -> bool:
        """Of the saved file, as editors leave the mark out of a buffer and keep it on saving."""
        size = len(codecs.BOM_UTF8)
        return self._look(path, _MAX_LINKS).size >= size and self.saved_text(path, size) == ""

    def digest(self, path: str, parse: Callable[[str], T], limit: int) -> T | None:
        """`parse` of a saved file of up to `limit` bytes, without keeping the text in memory."""
        entry = self._look(path, _MAX_LINKS)
        if entry.kind is not Kind.FILE or entry.size > limit:
            return None
        return cast(T | None, _digest(parse, entry))

    def names(self, folder: str) -> tuple[str, ...]:
        """What a folder holds, in the system's order."""
        entry = self._look(folder, _MAX_LINKS)
        self.listed.add(entry.real)
        return _list(entry.real, entry.version) if entry.kind is Kind.FOLDER else ()

    def lookalikes(self, folder: str, name: str) -> list[str]:
        """The names in a folder that fold to `name`, with or without their extension."""
        return _folded(self.real(folder), self.names(folder)).get(fold(name), [])

    def _look(self, path: str, links_left: int) -> Entry:
        entry = self._saved.get(path)
        if entry is None:
            entry = self._saved[path] = self._follow(path, links_left)
        return entry

    def _follow(self, path: str, links_left: int) -> Entry:
        # Links are followed by hand so that none leads onto the network unseen.
        if is_network(path) or path.count(os.sep) > 200:
            return Entry(Kind.MISSING, path)
        folder, name = os.path.split(path)
        if folder != path:
            parent = self._look(folder, links_left)
            path = os.path.normpath(os.path.join(parent.real, name))
            if parent.kind is not Kind.FOLDER:
                return Entry(Kind.MISSING, path)
        try:
            status = os.lstat(path)
            if stat.S_ISLNK(status.st_mode) and links_left:
                target = os.readlink(path).removeprefix("\\\\?\\")
                return self._look(os.path.join(os.path.dirname(path), target), links_left - 1)
        except (OSError, ValueError):
            return Entry(Kind.MISSING, path)
        kind = _KINDS.get(stat.S_IFMT(status.st_mode), Kind.SPECIAL)
        changed = max(status.st_mtime_ns, status.st_ctime_ns)
        is_fresh = abs(self._taken_at - changed) < _SETTLE_NANOSECONDS
        version = (status.st_ino, status.st_mtime_ns, changed, self._taken_at * is_fresh)
        return Entry(kind, path, status.st_size, version)


_KINDS = {stat.S_IFREG: Kind.FILE, stat.S_IFDIR: Kind.FOLDER, stat.S_IFLNK: Kind.MISSING}


def _read(path: str, limit: int) -> str | None:
    try:
        with open(path, "rb") as file:
            return file.read(limit).decode("utf-8-sig", "surrogateescape")
    except OSError:
        return None


@keep_latest(2048)
def _text(path_and_limit: tuple[str, int], entry: Entry) -> str | None:
    path, limit = path_and_limit
    return _read(path, min(limit, entry.size))


@keep_latest(8)
def _digest(parse: Callable[[str], object], entry: Entry) -> object:
    text = _read(entry.real, entry.size)
    return None if text is None else parse(text)


@keep_latest(256)
def _list(folder: str, _version: object) -> tuple[str, ...]:
    try:
        return tuple(os.listdir(folder))
    except OSError:
        return ()


@keep_latest(64)
def _folded(folder: str, names: tuple[str, ...]) -> dict[str, list[str]]:
    by_key: dict[str, list[str]] = {}
    for name in sorted(names):
        for key in {fold(name), fold(os.path.splitext(name)[0])}:
            by_key.setdefault(key, []).append(name)
    return by_key
