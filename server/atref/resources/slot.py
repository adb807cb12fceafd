"""One server's state, shared between the pool's callers and its background thread."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from atref.resources.failure import Failure
from atref.resources.launch import Launch, target_of
from atref.resources.limits import Timing
from atref.resources.types import Content, Listing, Status

if TYPE_CHECKING:
    from concurrent.futures import Future

CLOSED = Failure("The connection to the server was closed.")
_CONNECTING = Listing(Status.CONNECTING, "Connecting to the server.")


class Slot:
    """Decides when a server is contacted: only when a caller asks, and never in a tight cycle."""

    def __init__(self, launch: Launch, timing: Timing, on_change: Callable[[], None]) -> None:
        self.target = target_of(launch)
        self.roots = launch.roots
        self.timing = replace(
            timing, connect_seconds=launch.connect_seconds or timing.connect_seconds
        )
        self.listing = _CONNECTING
        self.last_asked = time.monotonic()
        self.wants_list = False
        self.is_dropped = False
        self._on_change = on_change
        self._settled = threading.Condition()
        self._reads: list[tuple[str, Future[Content]]] = []
        self._list_due = -math.inf
        self._pause = timing.retry_seconds

    @property
    def has_work(self) -> bool:
        return self.wants_list or bool(self._reads)

    def ask_for_list(self) -> bool:
        """Returns whether that gave the background thread something to do."""
        with self._settled:
            self.last_asked = time.monotonic()
            if self.wants_list or self.is_dropped or self.last_asked < self._list_due:
                return False
            self.wants_list = True
            return True

    def expire(self) -> None:
        """The next caller gets a new try, whatever pause was due."""
        with self._settled:
            self._list_due = -math.inf
            if self.listing.status is not Status.READY:
                self.listing = _CONNECTING

    def ask_to_read(self, uri: str, future: Future[Content]) -> None:
        with self._settled:
            self.last_asked = time.monotonic()
            is_paused = self.listing.status is not Status.READY and self.last_asked < self._list_due
            if not (self.is_dropped or is_paused):
                self._reads.append((uri, future))
                return
        future.set_result(Content(error=CLOSED.detail if self.is_dropped else self.listing.detail))

    def wait_for_list(self, seconds: float) -> None:
        with self._settled:
            self._settled.wait_for(lambda: not self.wants_list, min(seconds, threading.TIMEOUT_MAX))

    def take_reads(self) -> list[tuple[str, Future[Content]]]:
        with self._settled:
            reads, self._reads = self._reads, []
        return reads

    def publish(self, listing: Listing) -> None:
        self._settle(listing, self.timing.stale_seconds)

    def fail(self, failure: Failure) -> None:
        """A new connection gave no list."""
        self._settle(failure.listing, self._next_pause())
        self._refuse_reads(failure)

    def note_end(self, seconds_open: float, *, was_lost: bool) -> None:
        """A connection that had given a list ended. That list stands until the next attempt."""
        if not was_lost or seconds_open > self.timing.max_retry_seconds:
            self._pause = self.timing.retry_seconds
        if was_lost:
            self._list_due = time.monotonic() + self._next_pause()

    def drop(self) -> None:
        with self._settled:
            self.is_dropped = True
            self.wants_list = False
            self._settled.notify_all()
        self._refuse_reads(CLOSED)

    def _next_pause(self) -> float:
        pause = self._pause
        self._pause = min(2 * pause, self.timing.max_retry_seconds)
        return pause

    def _settle(self, listing: Listing, seconds_valid: float) -> None:
        has_changed = listing != self.listing
        with self._settled:
            if has_changed:
                self.listing = listing
            self._list_due = time.monotonic() + seconds_valid
            self.wants_list = False
            self._settled.notify_all()
        if has_changed and not self.is_dropped:
            self._on_change()

    def _refuse_reads(self, failure: Failure) -> None:
        for _, future in self.take_reads():
            future.set_result(Content(error=failure.detail))
