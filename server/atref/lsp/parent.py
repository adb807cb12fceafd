"""Ends the server when the editor has died and something else keeps its input open."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from atref.lsp.log import log
from atref.lsp.server import Server

_POLL_SECONDS = 2


def follow_editor(server: Server, pid: int, leave: Callable[[], None]) -> None:
    import psutil

    async def follow(editor: psutil.Process) -> None:
        with suppress(psutil.NoSuchProcess):
            while editor.is_running() and editor.status() != psutil.STATUS_ZOMBIE:
                await asyncio.sleep(_POLL_SECONDS)
        log.debug("The editor's process is gone")
        leave()

    # From inside a container the editor cannot be seen, although it lives.
    with suppress(psutil.Error, ValueError):
        server.spawn(follow(psutil.Process(pid)))
