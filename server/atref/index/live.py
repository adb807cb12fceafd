"""The thread that lists one root and then keeps the listing current."""

import logging
import threading
import time
from collections.abc import Callable

from atref.files.walk import is_broad
from atref.files.watch import Watcher
from atref.index.rank import Ranker
from atref.index.tree import Tree

MAX_PATHS = 1_500_000
MAX_WATCHED_FOLDERS = 50_000
# A home folder or a disk is no project: its top is listed, and none of it is watched.
MAX_BROAD_PATHS = 20_000
RECHECK_SECONDS = 1.0
_PUBLISH_SECONDS = 0.25

log = logging.getLogger(__name__)


class LiveRoot:
    def __init__(
        self,
        root: str,
        respect_gitignore: bool,
        on_change: Callable[[set[str]], None],
        on_progress: Callable[[int, bool], None],
    ) -> None:
        self.respect_gitignore = respect_gitignore
        self.indexed = threading.Event()
        self._on_change = on_change
        self._on_progress = on_progress
        broad = is_broad(root)
        self._tree = Tree(root, respect_gitignore, MAX_BROAD_PATHS if broad else MAX_PATHS)
        self._max_watched = 0 if broad else MAX_WATCHED_FOLDERS
        self._condition = threading.Condition()
        self._changed: set[str] = set()
        self._gaps: set[str] = set()
        self._was_read = False
        self._closed = False
        self._next_recheck = 0.0
        self._folders: list[str] = []
        self._watcher = Watcher(self._note_changes, self._note_gaps)
        threading.Thread(target=self._run, name="atref-index", daemon=True).start()

    @property
    def is_truncated(self) -> bool:
        return self._tree.is_truncated

    def rankers(self) -> tuple[Ranker, ...]:
        """What is indexed now. Reading it is also the cue to look at folders that have no watch."""
        with self._condition:
            if not self._was_read:
                self._was_read = True
                self._condition.notify()
        return self._tree.shards.rankers

    def close(self) -> None:
        with self._condition:
            self._closed = True
            self._condition.notify()
        self._watcher.close()

    def _note_changes(self, paths: set[str]) -> None:
        with self._condition:
            self._changed |= paths
            self._condition.notify()

    def _note_gaps(self, folders: set[str]) -> None:
        with self._condition:
            self._gaps |= folders
            self._condition.notify()

    def _run(self) -> None:
        work = self._index
        while not self._closed:
            try:
                work()
            except Exception:
                log.exception("Indexing %s failed", self._tree.root)
            work = self._update

    def _index(self) -> None:
        shards = self._tree.shards
        try:
            due = 0.0
            while not self._closed and self._tree.step():
                if time.monotonic() >= due:
                    shards.publish()
                    self._on_progress(shards.size, False)
                    due = time.monotonic() + _PUBLISH_SECONDS
            shards.publish()
            self._tree.take_changes()
            self._on_progress(shards.size, True)
        finally:
            self.indexed.set()
            self._watch()

    def _update(self) -> None:
        changed, gaps, must_recheck = self._wait_for_work()
        started = time.thread_time()
        if must_recheck:
            gaps.update(folder for folder in self._folders if not self._watcher.covers(folder))
        self._tree.note_changes(changed)
        if gaps:
            self._tree.recheck(gaps)
        listed = False
        while not self._closed and self._tree.step():
            listed = True
        if must_recheck:
            # However many folders there are to check, typing spends at most a tenth of a core.
            pause = max(RECHECK_SECONDS, 10 * (time.thread_time() - started))
            self._next_recheck = time.monotonic() + pause
        if listed and not self._closed:
            self._tree.shards.publish()
            self._watch()
            if paths := self._tree.take_changes():
                self._on_change(paths)

    def _wait_for_work(self) -> tuple[set[str], set[str], bool]:
        with self._condition:
            while True:
                delay = self._next_recheck - time.monotonic() if self._was_read else None
                must_recheck = delay is not None and delay <= 0
                if must_recheck or self._changed or self._gaps or self._closed:
                    break
                self._condition.wait(delay)
            work = self._changed, self._gaps, must_recheck
            self._changed, self._gaps = set(), set()
            self._was_read &= not must_recheck
            return work

    def _watch(self) -> None:
        self._folders = self._tree.folders()
        self._watcher.watch("index", self._folders[: self._max_watched])
