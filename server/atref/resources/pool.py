"""Connections to MCP servers, behind calls that never have to wait for one."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable, Iterable
from typing import TYPE_CHECKING

from atref.resources.failure import Failure
from atref.resources.launch import Launch
from atref.resources.limits import CLOSE_SECONDS, Timing
from atref.resources.slot import CLOSED, Slot
from atref.resources.types import Content, Listing

if TYPE_CHECKING:
    from concurrent.futures import Future

    from atref.resources.worker import Worker


_CLOSED_LISTING = CLOSED.listing


class Pool:
    """Thread-safe. `on_change` runs in the background thread each time a listing is replaced.

    The keyword arguments are the fields of `Timing`.
    """

    def __init__(self, on_change: Callable[[], None] = lambda: None, **seconds: float) -> None:
        self._on_change = on_change
        self._timing = Timing(**seconds)
        self._lock = threading.Lock()
        # An entry that cannot be used has only the listing that says so.
        self._slots: dict[Hashable, Slot | Listing] = {}
        self._thread: threading.Thread | None = None
        self._worker: Worker | None = None
        self._is_closed = False

    def listing(self, launch: Launch, wait: float = 0) -> Listing:
        """The latest list. Fetches a new one if that is due, and waits `wait` seconds for it."""
        slot = self._slot(launch)
        if isinstance(slot, Listing):
            return slot
        if slot.ask_for_list():
            self._wake(slot)
        if wait > 0:
            slot.wait_for_list(wait)
        return slot.listing

    def read(self, launch: Launch, uri: str) -> Future[Content]:
        """Always resolves, with `error` set if the resource cannot be read."""
        from concurrent.futures import Future

        future: Future[Content] = Future()
        future.set_running_or_notify_cancel()  # So a caller's cancel cannot race with the result.
        slot = self._slot(launch)
        if isinstance(slot, Listing):
            future.set_result(Content(error=slot.detail))
        else:
            slot.ask_to_read(uri, future)
            self._wake(slot)
        return future

    def expire(self, launch: Launch) -> None:
        """Fetch the list again when it is next asked for."""
        if isinstance(slot := self._slot(launch), Slot):
            slot.expire()

    def keep_only(self, launches: Iterable[Launch]) -> None:
        """Close and forget every other server."""
        kept = {launch.key for launch in launches}
        with self._lock:
            dropped = [self._slots.pop(key) for key in self._slots.keys() - kept]
        for slot in dropped:
            if isinstance(slot, Slot):
                slot.drop()
                self._wake(slot)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            worker, self._worker = self._worker, None
        self.keep_only(())
        if worker:
            worker.stop()
        if self._thread and self._thread is not threading.current_thread():
            self._thread.join(CLOSE_SECONDS)

    def _slot(self, launch: Launch) -> Slot | Listing:
        with self._lock:
            if self._is_closed:
                return _CLOSED_LISTING
            if launch.key not in self._slots:
                try:
                    self._slots[launch.key] = Slot(launch, self._timing, self._announce)
                except Failure as failure:
                    self._slots[launch.key] = failure.listing
            return self._slots[launch.key]

    def _wake(self, slot: Slot) -> None:
        with self._lock:
            if self._worker:
                self._worker.wake(slot)
            elif not (self._thread or self._is_closed):
                self._thread = threading.Thread(target=self._work, name="atref-mcp", daemon=True)
                self._thread.start()

    def _work(self) -> None:
        from atref.resources.worker import Worker  # The SDK takes a second to import.

        with self._lock:
            if self._is_closed:
                return
            worker = self._worker = Worker()
            for slot in self._slots.values():
                if isinstance(slot, Slot):
                    worker.wake(slot)
        worker.run()

    def _announce(self) -> None:
        try:
            self._on_change()
        except Exception:
            import logging

            logging.getLogger(__name__).exception("Handling a changed resource list failed")
