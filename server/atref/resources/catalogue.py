"""Reading every page of a server's resources and templates, within limits."""

import re
from collections.abc import Awaitable, Callable
from typing import Any

import anyio
from mcp import ClientSession
from mcp.shared.exceptions import MCPError
from mcp.types import METHOD_NOT_FOUND, PaginatedRequestParams, PaginatedResult

from atref.resources.explain import explain
from atref.resources.failure import Failure
from atref.resources.limits import (
    MAX_LABEL_CHARACTERS,
    MAX_LIST_CHARACTERS,
    MAX_PAGES,
    MAX_RESOURCES,
)
from atref.resources.link import Link
from atref.resources.types import Listing, Resource, Status

# JSON can spell half a character, as when JavaScript cuts an emoji in two. UTF-8 cannot.
_SURROGATE = re.compile("[\ud800-\udfff]")
_ENDLESS = "The server's list is longer than atref reads."
_MALFORMED = "The server listed an item that has no valid URI."


async def fetch_listing(session: ClientSession, link: Link, seconds: float) -> Listing:
    """Raises if not one resource could be read; after that an error leaves the list incomplete."""
    capabilities = session.server_capabilities
    if capabilities is None or capabilities.resources is None:
        return Listing(Status.READY, "The server offers no resources.", is_complete=True)
    pages = _Pages(link)
    try:
        with anyio.fail_after(seconds):
            await pages.read(session.list_resources, is_template=False)
            await pages.read(session.list_resource_templates, is_template=True)
    except Exception as error:
        if not (pages.resources or pages.templates):
            raise
        pages.gap = explain(error, link).detail
    return Listing(
        Status.READY,
        pages.gap and f"{pages.gap.removesuffix('.')}, so the list is incomplete.",
        pages.resources,
        tuple(pages.templates.values()),
        is_complete=not pages.gap,
    )


class _Pages:
    def __init__(self, link: Link) -> None:
        self.resources: dict[str, Resource] = {}
        self.templates: dict[str, Resource] = {}
        self.gap = ""
        self._link = link
        self._items = self._characters = 0

    async def read(
        self, request: Callable[..., Awaitable[PaginatedResult]], *, is_template: bool
    ) -> None:
        key = "resourceTemplates" if is_template else "resources"
        cursor = None
        for _ in range(MAX_PAGES):
            self._link.expect_reply()
            try:
                page = await request(params=PaginatedRequestParams(cursor=cursor))
            except MCPError as error:
                # Many servers have only one of the two lists.
                if error.code == METHOD_NOT_FOUND and cursor is None:
                    return
                raise
            for item in self._link.pages.pop(key, ()):
                self._add(item, is_template=is_template)
            cursor = page.next_cursor
            if not cursor:
                return
        raise Failure(_ENDLESS)

    def _add(self, item: Any, *, is_template: bool) -> None:
        self._items += 1
        if self._items > MAX_RESOURCES or self._characters > MAX_LIST_CHARACTERS:
            raise Failure(_ENDLESS)
        uri = item.get("uriTemplate" if is_template else "uri") if isinstance(item, dict) else None
        if not isinstance(uri, str) or _SURROGATE.search(uri):
            self.gap = _MALFORMED
            return
        name, title, description, mime_type = labels = [
            _label(item.get(key)) for key in ("name", "title", "description", "mimeType")
        ]
        size = item["size"] if type(item.get("size")) is int and 0 <= item["size"] < 2**63 else None
        self._characters += len(uri) + sum(map(len, labels))
        found = self.templates if is_template else self.resources
        found[uri] = Resource(uri, name, title, description, mime_type, size, is_template)


def _label(value: object) -> str:
    return _SURROGATE.sub("\ufffd", value[:MAX_LABEL_CHARACTERS]) if isinstance(value, str) else ""
