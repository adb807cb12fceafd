"""MCP over a child's pipes. The SDK's version buffers without limit and can leave orphans."""

import json
import math
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from atref.resources.child import Child, run_child
from atref.resources.failure import Failure
from atref.resources.launch import Command
from atref.resources.limits import EXIT_CODE_SECONDS
from atref.resources.link import Incoming, Link, Meter


@asynccontextmanager
async def stdio_transport(
    command: Command, link: Link
) -> AsyncIterator[tuple[AsyncIterable[Incoming], MemoryObjectSendStream[SessionMessage]]]:
    deliver, incoming = anyio.create_memory_object_stream[Incoming]()
    # Unbounded, so that a server that stops reading cannot delay closing.
    outgoing, queued = anyio.create_memory_object_stream[SessionMessage](math.inf)
    with deliver, incoming, outgoing, queued:
        async with run_child(command) as child, anyio.create_task_group() as tasks:
            tasks.start_soon(_read, child, deliver, link)
            tasks.start_soon(_write, child, queued)
            yield incoming, outgoing
            tasks.cancel_scope.cancel()


async def _read(child: Child, deliver: MemoryObjectSendStream[Incoming], link: Link) -> None:
    with deliver:
        try:
            async for line in _lines(child):
                await deliver.send(_parse(line))
        except Failure as failure:
            link.sever(failure)
        with anyio.move_on_after(EXIT_CODE_SECONDS):
            link.sever(Failure(f"The server exited with code {await child.wait()}."))


async def _lines(child: Child) -> AsyncIterator[bytes]:
    meter = Meter()
    parts: list[bytes] = []
    while chunk := await child.receive():
        for part in chunk.splitlines(keepends=True):
            meter.add(part)
            parts.append(part)
            if part.endswith(b"\n"):
                line = b"".join(parts)
                parts.clear()
                meter.reset()
                yield line


def _parse(line: bytes) -> Incoming:
    try:
        # Calling back into Python for each object lets other threads run during a long parse.
        value = json.loads(line.decode(errors="replace"), object_hook=lambda fields: fields)
        return SessionMessage(jsonrpc_message_adapter.validate_python(value, by_name=False))
    except (ValueError, RecursionError) as error:
        return error


async def _write(child: Child, queued: MemoryObjectReceiveStream[SessionMessage]) -> None:
    # When the server has gone, the reader finds out why.
    with suppress(OSError, anyio.BrokenResourceError):
        async for item in queued:
            text = item.message.model_dump_json(by_alias=True, exclude_unset=True)
            await child.send(text.encode() + b"\n")
