"""Keeps a request that waits for an MCP server from being answered after a newer one.

Neovim does not cancel every request that it has moved on from, and a late answer replaces the
menu or hover that the user is looking at. A cancellation is the one reply that it ignores.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import wraps
from typing import TypeVar

Params = TypeVar("Params")
Result = TypeVar("Result")


def latest_only(
    handler: Callable[[Params], Awaitable[Result]],
) -> Callable[[Params], Awaitable[Result]]:
    latest: asyncio.Task[object] | None = None

    @wraps(handler)
    async def answer(params: Params) -> Result:
        nonlocal latest
        if latest:
            latest.cancel()
        latest = asyncio.current_task()
        return await handler(params)

    return answer
