"""The SDK's two HTTP transports, on a client that checks each response.

The SDK follows a redirect, or an SSE endpoint, only within the URL's origin.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import httpx2
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from atref.resources.failure import Failure
from atref.resources.launch import Endpoint
from atref.resources.link import Link, Meter
from atref.resources.types import Status

_EVENT_STREAM = "text/event-stream"


@asynccontextmanager
async def http_transport(endpoint: Endpoint, link: Link) -> AsyncIterator[tuple[Any, Any]]:
    client = httpx2.AsyncClient(
        headers=endpoint.headers,
        timeout=None,  # Callers set deadlines, and a stream of notifications may stay silent.
        event_hooks={"response": [partial(_check_response, endpoint, link)]},
    )
    # `_MeteredBody` stands in for the SDK's size limit, and cannot weigh a compressed reply.
    client.headers["Accept-Encoding"] = "identity"
    if endpoint.is_sse:
        async with sse_client(
            endpoint.url,
            httpx_client_factory=lambda headers=None, timeout=None, auth=None: client,
            max_sse_event_size=None,
        ) as streams:
            yield streams
    else:
        async with (
            client,
            streamable_http_client(
                endpoint.url, http_client=client, max_sse_event_size=None
            ) as streams,
        ):
            yield streams


async def _check_response(endpoint: Endpoint, link: Link, response: httpx2.Response) -> None:
    # Streamable HTTP works without its GET and DELETE, which gateways often refuse.
    if endpoint.is_sse or response.request.method == "POST":
        link.http_status = response.status_code
        if response.status_code in (401, 403):
            detail = f"The server wants a sign-in (HTTP {response.status_code})."
            raise link.sever(Failure(detail, Status.NEEDS_SIGN_IN))
    # The SDK's SSE transport would leave the refused request waiting for its reply.
    if endpoint.is_sse and response.is_error:
        raise link.sever(Failure(f"The server answered with HTTP {response.status_code}."))
    if response.is_success and response.headers.get("Content-Encoding", "identity") != "identity":
        raise link.sever(Failure("The server compressed its reply although asked not to."))
    response.headers.pop("Content-Encoding", None)
    is_event_stream = (
        response.is_success
        and _EVENT_STREAM in response.request.headers.get("Accept", "")
        and response.headers.get("Content-Type", "").lower().startswith(_EVENT_STREAM)
    )
    assert isinstance(response.stream, httpx2.AsyncByteStream)
    response.stream = _MeteredBody(response.stream, link, is_event_stream=is_event_stream)


class _MeteredBody(httpx2.AsyncByteStream):
    def __init__(self, body: httpx2.AsyncByteStream, link: Link, *, is_event_stream: bool) -> None:
        self._body = body
        self._link = link
        self._is_event_stream = is_event_stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        meter = Meter()
        tail = b""
        async for chunk in self._body:
            try:
                meter.add(chunk)
            except Failure as failure:
                raise self._link.sever(failure) from None
            # A blank line ends an event, and may straddle two chunks.
            recent, tail = tail + chunk, (tail + chunk)[-2:]
            if self._is_event_stream and any(end in recent for end in (b"\n\n", b"\n\r", b"\r\r")):
                meter.reset()
            yield chunk

    async def aclose(self) -> None:
        await self._body.aclose()
