"""One server's state, shared between the pool's callers and its background thread."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace

from atref.resources.launch import Launch, target_of
from atref.resources.limits import Timing
from atref.resources.types import Content, Failure, ResourceList, ServerStatus

CLOSED = Failure("The connection to the server was closed.")
_CONNECTING = ResourceList(ServerStatus.CONNECTING, "Connecting to the server.")


class Slot:
    """Decides when a server is contacted: only when a caller asks, and never in a tight cycle."""

    def __init__(self, launch: Launch, timing: Timing, on_change: Callable[[], None]) -> None:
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
        self._has_expired_meanwhile = False
        """The try that is under way began before `expire`, so its outcome may be out of date."""
        self._pause = timing.retry_seconds
        try:
            self.target = target_of(launch)
        except Failure as failure:
            self.drop(failure)

    @property
    def has_work(self) -> bool:
        return self.wants_list or bool(self._reads)

    def ask_for_list(self) -> bool:
        """Ask for a new list if one is due, and return whether the background thread has to act."""
        with self._settled:
            self.last_asked = time.monotonic()
            if self.wants_list or self.is_dropped or self.last_asked < self._list_due:
                return False
            self.wants_list = True
            return True

    def expire(self) -> None:
        """Give the next caller a new try, whatever pause was due."""
        with self._settled:
            self._list_due = -math.inf
            self._has_expired_meanwhile = self.wants_list
            if self.listing.status is not ServerStatus.READY and not self.is_dropped:
                self.listing = _CONNECTING

    def ask_to_read(self, uri: str, future: Future[Content]) -> bool:
        """Queue a read, or refuse it at once. Return whether it was queued."""
        with self._settled:
            self.last_asked = time.monotonic()
            is_paused = (
                self.listing.status is not ServerStatus.READY and self.last_asked < self._list_due
            )
            if not (self.is_dropped or is_paused):
                self._reads.append((uri, future))
                return True
        future.set_result(Content(error=self.listing.detail))
        return False

    def wait_for_list(self, seconds: float) -> None:
        with self._settled:
            self._settled.wait_for(lambda: not self.wants_list, min(seconds, threading.TIMEOUT_MAX))

    def take_reads(self) -> list[tuple[str, Future[Content]]]:
        with self._settled:
            reads, self._reads = self._reads, []
        return reads

    def publish(self, listing: ResourceList) -> None:
        self._settle(listing, self.timing.stale_seconds)

    def fail(self, failure: Failure) -> None:
        """Note that a new connection gave no list."""
        self._settle(failure.listing, self._next_pause())
        self._refuse_reads(failure)

    def note_end(self, seconds_open: float, *, was_lost: bool) -> None:
        """Note that a connection ended after giving a list, which stands until the next attempt."""
        if not was_lost or seconds_open > self.timing.max_retry_seconds:
            self._pause = self.timing.retry_seconds
        if was_lost:
            self._list_due = time.monotonic() + self._next_pause()

    def drop(self, cause: Failure = CLOSED) -> None:
        with self._settled:
            self.listing = cause.listing
            self.is_dropped = True
            self.wants_list = False
            self._settled.notify_all()
        self._refuse_reads(cause)

    def _next_pause(self) -> float:
        pause = self._pause
        self._pause = min(2 * pause, self.timing.max_retry_seconds)
        return pause

    def _settle(self, listing: ResourceList, seconds_valid: float) -> None:
        with self._settled:
            has_changed = listing != self.listing and not self.is_dropped
            if has_changed:
                self.listing = listing
            if not self._has_expired_meanwhile:
                self._list_due = time.monotonic() + seconds_valid
            self._has_expired_meanwhile = False
            self.wants_list = False
            self._settled.notify_all()
        if has_changed:
            self._on_change()

    def _refuse_reads(self, failure: Failure) -> None:
        for _, future in self.take_reads():
            future.set_result(Content(error=failure.detail))
