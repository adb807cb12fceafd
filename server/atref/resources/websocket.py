"""MCP over a WebSocket, which the SDK lacks: one message a frame, subprotocol `mcp`."""

import math
from collections.abc import AsyncIterable, AsyncIterator
from contextlib import asynccontextmanager, suppress

import anyio
import httpx2
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from httpx2.websockets import AsyncWebSocketSession, HTTPXWSException, WebSocketUpgradeError
from mcp.shared.message import SessionMessage

from atref.resources.failure import Failure
from atref.resources.limits import MAX_MESSAGE_BYTES
from atref.resources.link import Incoming, Link, Meter, parse_message


@asynccontextmanager
async def websocket_client(
    url: str, client: httpx2.AsyncClient, link: Link
) -> AsyncIterator[tuple[AsyncIterable[Incoming], MemoryObjectSendStream[SessionMessage]]]:
    deliver, incoming = anyio.create_memory_object_stream[Incoming]()
    outgoing, queued = anyio.create_memory_object_stream[SessionMessage](math.inf)
    opening = client.websocket(
        url, subprotocols=["mcp"], max_message_size_bytes=MAX_MESSAGE_BYTES, queue_size=1
    )
    try:
        with deliver, incoming, outgoing, queued:
            async with opening as socket, anyio.create_task_group() as tasks:
                tasks.start_soon(_read, socket, deliver, link)
                tasks.start_soon(_write, socket, queued)
                yield incoming, outgoing
                tasks.cancel_scope.cancel()
    except WebSocketUpgradeError:
        raise Failure("The server does not speak WebSocket at this URL.") from None


async def _read(
    socket: AsyncWebSocketSession, deliver: MemoryObjectSendStream[Incoming], link: Link
) -> None:
    with deliver, suppress(HTTPXWSException):
        try:
            while True:
                message = (await socket.receive_text()).encode()
                Meter().add(message)
                await deliver.send(parse_message(message))
        except Failure as failure:
            link.sever(failure)


async def _write(
    socket: AsyncWebSocketSession, queued: MemoryObjectReceiveStream[SessionMessage]
) -> None:
    # When the server has gone, the reader says so.
    with suppress(HTTPXWSException):
        async for item in queued:
            await socket.send_text(item.message.model_dump_json(by_alias=True, exclude_unset=True))
