"""A cache that does not fill up with old versions of a file that is being edited."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)
Version = TypeVar("Version")
Value = TypeVar("Value")


def keep_latest(
    keys: int,
) -> Callable[[Callable[[Key, Version], Value]], Callable[[Key, Version], Value]]:
    """Remember `compute(key, version)` for the last version of each of so many keys."""

    def decorate(compute: Callable[[Key, Version], Value]) -> Callable[[Key, Version], Value]:
        @lru_cache(maxsize=keys)
        def slot_of(_key: Hashable) -> list[tuple[Version, Value]]:
            return []

        def cached(key: Key, version: Version) -> Value:
            slot = slot_of(key)
            # Read once, as another thread may put another version there.
            latest = slot[0] if slot else None
            if latest is None or (latest[0] is not version and latest[0] != version):
                latest = (version, compute(key, version))
                slot[:] = [latest]
            return latest[1]

        return cached

    return decorate
