"""Debounced reports of what changes in chosen folders."""

import errno
import logging
import os
import threading
import time
from bisect import bisect_left
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from atref.files.notify import Notifier

QUIET_SECONDS = 0.03
MAX_DELAY_SECONDS = 0.25
POLL_SECONDS = 2.0
MAX_POLLED_FOLDERS = 256

_LIMIT_ERRORS = (errno.ENOSPC, errno.EMFILE, errno.ENFILE, errno.ENOMEM)
_Snapshot = dict[str, tuple[int, ...]]

log = logging.getLogger(__name__)


class Watcher:
    """Calls `on_change`, from its own thread, with the paths created, deleted or modified.

    A folder is itself reported whenever changes in it may have gone unseen: once its watch is up,
    and after the system drops events. Those reports go to `on_gap` instead, if that is given.
    Past the system's watch limit, a set of up to MAX_POLLED_FOLDERS is polled.
    """

    def __init__(
        self,
        on_change: Callable[[set[str]], None],
        on_gap: Callable[[set[str]], None] | None = None,
    ) -> None:
        self._on_change = on_change
        self._on_gap = on_gap or on_change
        self._inbox = _Inbox()
        self._sets: dict[str, frozenset[str]] = {}
        self._notifier: Notifier | None = None
        self._wanted: list[str] = []
        self._watched: set[str] = set()
        self._polled: dict[str, _Snapshot] = {}
        self._has_missing = False
        self._next_poll = 0.0
        threading.Thread(target=self._run, name="atref-watch", daemon=True).start()

    def watch(self, key: str, folders: Iterable[str]) -> None:
        """Replace the folders watched for `key`. Missing ones are tried again at the next call."""
        wanted = frozenset(folders)
        if wanted != self._sets.get(key) or self._has_missing:
            self._sets[key] = wanted
            self._inbox.request_sync()

    def covers(self, folder: str) -> bool:
        """Whether a change in `folder` would be reported."""
        return folder in self._watched or folder in self._polled

    def close(self) -> None:
        self._inbox.close()

    def _run(self) -> None:
        while self._inbox.wait(self._next_poll if self._polled else None):
            try:
                self._deliver()
            except Exception:
                log.exception("Reporting changed files failed")
        if self._notifier:
            self._notifier.close()

    def _deliver(self) -> None:
        changed, replaced, overflowed, must_sync = self._inbox.take()
        if self._polled and time.monotonic() >= self._next_poll:
            changed |= self._poll()
        void = set(self._watched) if overflowed else self._wanted_within(replaced)
        gaps = self._sync(void) if void or must_sync else set()
        if changed and not self._inbox.closed:
            self._on_change(changed)
        if gaps and not self._inbox.closed:
            self._on_gap(gaps)

    def _wanted_within(self, paths: set[str]) -> set[str]:
        found = paths.intersection(self._wanted) if paths else set()
        for path in paths:
            first = bisect_left(self._wanted, path + os.sep)
            end = bisect_left(self._wanted, path + chr(ord(os.sep) + 1), first)
            found.update(self._wanted[first:end])
        return found

    def _sync(self, void: set[str]) -> set[str]:
        """Make the watches match what is wanted, renewing the `void` ones. Returns the gaps."""
        sets = list(self._sets.values())
        wanted = set[str]().union(*sets)
        small = set[str]().union(*(each for each in sets if len(each) <= MAX_POLLED_FOLDERS))
        self._wanted = sorted(wanted)
        gaps = self._watched & void & wanted
        for folder in gaps | (self._watched - wanted):
            self._watched.remove(folder)
            if self._notifier:
                self._notifier.remove(folder)
        for folder in self._polled.keys() - small:
            del self._polled[folder]
        has_missing = at_limit = False
        # Shortest first: those matter most at the limit, and one watch may cover those below it.
        for folder in sorted(wanted.difference(self._watched, self._polled), key=len):
            if self._inbox.closed or (at_limit and folder not in small):
                continue
            try:
                self._add(folder)
            except (OSError, ValueError) as error:
                if getattr(error, "errno", None) not in _LIMIT_ERRORS:
                    has_missing = True
                    continue
                at_limit = True
                if folder not in small:
                    continue
                self._polled[folder] = _snapshot(folder)
            gaps.add(folder)
        self._has_missing = has_missing
        return gaps

    def _add(self, folder: str) -> None:
        if self._notifier is None:
            from atref.files.notify import SystemNotifier

            self._notifier = SystemNotifier(self._inbox)
        self._notifier.add(folder)
        self._watched.add(folder)

    def _poll(self) -> set[str]:
        started = time.thread_time()
        changed = set()
        for folder, before in self._polled.items():
            now = self._polled[folder] = _snapshot(folder)
            changed |= {os.path.join(folder, name) for name, _ in before.items() ^ now.items()}
        # Large folders are polled less often, to stay under 1% of a core.
        pause = max(POLL_SECONDS, 100 * (time.thread_time() - started))
        self._next_poll = time.monotonic() + pause
        return changed


class _Inbox:
    """Collects notifications from other threads until they settle."""

    def __init__(self) -> None:
        self.closed = False
        self._condition = threading.Condition()
        self._changed: set[str] = set()
        self._replaced: set[str] = set()
        self._overflowed = False
        self._must_sync = False
        self._last_event = 0.0

    def modified(self, path: str) -> None:
        with self._condition:
            if not self._changed:
                self._condition.notify()
            self._changed.add(path)
            self._last_event = time.monotonic()

    def replaced(self, path: str) -> None:
        with self._condition:
            self._replaced.add(path)
            self.modified(path)

    def overflowed(self) -> None:
        with self._condition:
            self._overflowed = True
            self.request_sync()

    def request_sync(self) -> None:
        with self._condition:
            self._must_sync = True
            self._condition.notify()

    def close(self) -> None:
        with self._condition:
            self.closed = True
            self._condition.notify()

    def wait(self, deadline: float | None) -> bool:
        """Block until there is something to take or `deadline` passes. False once closed."""
        with self._condition:
            self._condition.wait_for(
                lambda: self.closed or self._must_sync or self._changed,
                None if deadline is None else deadline - time.monotonic(),
            )
            latest = time.monotonic() + MAX_DELAY_SECONDS
            while not self.closed:
                remaining = min(latest, self._last_event + QUIET_SECONDS) - time.monotonic()
                if remaining <= 0:
                    return True
                self._condition.wait(remaining)
            return False

    def take(self) -> tuple[set[str], set[str], bool, bool]:
        with self._condition:
            taken = self._changed, self._replaced, self._overflowed, self._must_sync
            self._changed, self._replaced = set(), set()
            self._overflowed = self._must_sync = False
            return taken


def _snapshot(folder: str) -> _Snapshot:
    try:
        with os.scandir(folder) as entries:
            return {entry.name: _version(entry) for entry in entries}
    except OSError:
        return {}


def _version(entry: os.DirEntry[str]) -> tuple[int, ...]:
    try:
        if entry.is_dir(follow_symlinks=False):
            return (entry.inode(),)
        status = entry.stat(follow_symlinks=False)
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
