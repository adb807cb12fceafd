"""Goes through every document of the workspace, off the event loop."""

import asyncio
from collections.abc import Callable, Iterator
from itertools import chain
from typing import TypeVar

from atref.lsp.server import Server
from atref.model.documents import Document

T = TypeVar("T")


async def search(server: Server, look: Callable[[Iterator[Document]], T]) -> T:
    """What `look` makes of the documents as they are when this returns.

    A file that is open under several names comes once for each text that they have.
    """
    buffers = server.files.buffers
    while True:
        seen = dict(buffers)
        found = await asyncio.to_thread(look, _documents(server))
        if seen == buffers:
            return found


def _documents(server: Server) -> Iterator[Document]:
    """The snapshots are taken at once, and read later."""
    files = server.files
    shared = files.snapshot()
    differing = {
        (real, buffer.text): (files.snapshot(seen_from=path), path)
        for real, names in files.buffers.by_file().items()
        for path, buffer in names.items()
        if buffer.text != shared.disk.text(real)
    }
    others = (snapshot.document(path) for snapshot, path in differing.values())
    return chain(files.documents(shared), filter(None, others))
