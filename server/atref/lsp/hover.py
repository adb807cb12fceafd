"""textDocument/hover."""

import asyncio

from lsprotocol import types

from atref.features.hover import Hover, hover
from atref.features.navigation import link_at
from atref.lsp.mcp_servers import McpServers
from atref.lsp.protocol import latest_only
from atref.lsp.server import Opened, Server
from atref.model.documents import TextDocument
from atref.model.outcome import LoadedResource, Unlisted
from atref.syntax.regex import lazy

_SERVER_WAIT_SECONDS = 10
# This matches "```md\ntext\n```", "`` a`b ``" or the "**" around a word.
_MARKUP = lazy(r"(?ms)^(`{3,})[^`\n]*\n(.*?)\n\1$|(`+)(?!`)[^\n]*?(?<!`)\3(?!`)|\*\*")


def register(server: Server, mcp: McpServers) -> None:
    @server.feature(types.TEXT_DOCUMENT_HOVER)
    @latest_only
    async def on_hover(params: types.HoverParams) -> types.Hover | None:
        opened = server.open(params.text_document.uri)
        if opened and await reach_unlisted_server(opened, params.position):
            opened = server.open(params.text_document.uri)
        shows_findings = server.has_extension("findingsInHover")
        found = opened and await _describe(opened, params.position, shows_findings)
        if not opened or not found:
            return None
        formats = server.supports("text_document.hover.content_format") or ()
        if next(iter(formats), None) == types.MarkupKind.Markdown:
            link = mcp.hover_link(opened.document, opened.positions.offset_of(params.position))
            contents = types.MarkupContent(types.MarkupKind.Markdown, found.markdown + link)
        else:
            contents = types.MarkupContent(types.MarkupKind.PlainText, _plain(found.markdown))
        return types.Hover(contents, opened.positions.range(found.start, found.end))

    async def reach_unlisted_server(opened: Opened, position: types.Position) -> bool:
        """Return whether the reference there names a server that had given no list."""
        if isinstance(document := opened.document, TextDocument):
            link = link_at(document, opened.positions.offset_of(position))
            if link and isinstance(link.outcome, Unlisted):
                await mcp.reach(document, link.outcome.server.name, _SERVER_WAIT_SECONDS)
                return True
        return False


def _plain(markdown: str) -> str:
    """Remove the markup, but for the backticks around names, which findings have too."""
    return _MARKUP.sub(lambda found: found[0] if found[3] else found[2] or "", markdown)


async def _describe(opened: Opened, position: types.Position, shows_findings: bool) -> Hover | None:
    snapshot, document, positions = opened
    offset = positions.offset_of(position)
    link = link_at(document, offset) if isinstance(document, TextDocument) else None
    content = None
    if link and isinstance(link.outcome, LoadedResource) and snapshot.servers:
        reading = snapshot.servers.read(document.project, link.outcome)
        content = await asyncio.wrap_future(reading)
    return hover(snapshot, document, offset, content, shows_findings)
