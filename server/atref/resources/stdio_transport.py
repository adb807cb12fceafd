"""MCP over a child's pipes. The SDK's version buffers without limit and can leave orphans."""

import math
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.shared.message import SessionMessage

from atref.resources.child import Child, run_child
from atref.resources.failure import Failure
from atref.resources.launch import Command
from atref.resources.limits import EXIT_CODE_SECONDS, EXIT_GRACE_SECONDS, MAX_ERROR_OUTPUT_BYTES
from atref.resources.link import Incoming, Link, Meter, parse_message


@asynccontextmanager
async def stdio_transport(
    command: Command, link: Link
) -> AsyncIterator[tuple[AsyncIterable[Incoming], MemoryObjectSendStream[SessionMessage]]]:
    deliver, incoming = anyio.create_memory_object_stream[Incoming]()
    # Unbounded, so that a server that stops reading cannot delay closing.
    outgoing, queued = anyio.create_memory_object_stream[SessionMessage](math.inf)
    with deliver, incoming, outgoing, queued:
        async with run_child(command) as child, anyio.create_task_group() as tasks:
            has_read_errors = anyio.Event()
            tasks.start_soon(_keep_errors, child, link, has_read_errors)
            tasks.start_soon(_read, child, deliver, link, has_read_errors)
            tasks.start_soon(_write, child, queued)
            yield incoming, outgoing
            tasks.cancel_scope.cancel()


async def _keep_errors(child: Child, link: Link, done: anyio.Event) -> None:
    while chunk := await child.receive_errors():
        # More than is shown, so that no secret in what is shown has been cut in two.
        link.error_output = (link.error_output + chunk)[-8 * MAX_ERROR_OUTPUT_BYTES :]
    done.set()


async def _read(
    child: Child,
    deliver: MemoryObjectSendStream[Incoming],
    link: Link,
    has_read_errors: anyio.Event,
) -> None:
    with deliver:
        try:
            async for line in _lines(child):
                await deliver.send(parse_message(line))
        except Failure as failure:
            link.sever(failure)
        with anyio.move_on_after(EXIT_GRACE_SECONDS):
            await has_read_errors.wait()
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


async def _write(child: Child, queued: MemoryObjectReceiveStream[SessionMessage]) -> None:
    # When the server has gone, the reader finds out why.
    with suppress(OSError, anyio.BrokenResourceError):
        async for item in queued:
            text = item.message.model_dump_json(by_alias=True, exclude_unset=True)
            await child.send(text.encode() + b"\n")
