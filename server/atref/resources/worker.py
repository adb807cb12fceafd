"""The pool's event loop, with one owner task for each server."""

import asyncio

import anyio

from atref.resources.connection import connect
from atref.resources.explain import silence_libraries
from atref.resources.slot import Slot


class Worker:
    """`wake` and `stop` may be called from any thread, also before `run`."""

    def __init__(self) -> None:
        silence_libraries()
        self._runner = asyncio.Runner(debug=False)
        self._loop = self._runner.get_loop()
        self._stopping = asyncio.Event()
        self._owners: dict[Slot, _Owner] = {}

    def run(self) -> None:
        with self._runner:
            self._runner.run(self._run_until_stopped())

    def wake(self, slot: Slot) -> None:
        self._loop.call_soon_threadsafe(self._attend, slot)

    def stop(self) -> None:
        self._loop.call_soon_threadsafe(self._stopping.set)

    async def _run_until_stopped(self) -> None:
        await self._stopping.wait()
        for slot, owner in self._owners.items():
            slot.drop()
            owner.wake()
        await asyncio.gather(*(owner.task for owner in self._owners.values()))

    def _attend(self, slot: Slot) -> None:
        if slot in self._owners:
            self._owners[slot].wake()
        elif not slot.is_dropped:
            owner = self._owners[slot] = _Owner(slot)
            owner.task.add_done_callback(lambda _: self._owners.pop(slot))


class _Owner:
    """Opens one connection after another, since the SDK must leave them in the entering task."""

    def __init__(self, slot: Slot) -> None:
        self._slot = slot
        self._woken = asyncio.Event()
        self._scope: anyio.CancelScope | None = None
        self.task = asyncio.create_task(self._serve())

    def wake(self) -> None:
        self._woken.set()
        if self._slot.is_dropped and self._scope:
            self._scope.cancel()

    async def _serve(self) -> None:
        with anyio.CancelScope() as self._scope:
            while not self._slot.is_dropped:
                self._woken.clear()
                if self._slot.has_work:
                    await connect(self._slot, self._woken)
                else:
                    await self._woken.wait()
