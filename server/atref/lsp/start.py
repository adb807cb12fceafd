"""Puts the language server together and runs it."""

import logging
from typing import BinaryIO, cast

from lsprotocol import types

from atref.lsp import actions, completion, context, hover, navigation, rename, sync
from atref.lsp.diagnostics import Publisher
from atref.lsp.mcp_servers import McpServers
from atref.lsp.progress import IndexProgress
from atref.lsp.read_ahead import ReadAhead
from atref.lsp.server import Server
from atref.lsp.settings import Settings


def serve() -> int:
    """The exit code that LSP asks for: 0 only after a `shutdown` request."""
    logging.basicConfig(level=logging.ERROR, format="%(name)s: %(message)s")
    # pygls also hands each error to `report_server_error`, and its own log quotes whole buffers.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    server = Server()
    publisher, mcp = Publisher(server), McpServers(server)
    settings, exit_code = Settings(server, publisher), 1
    sync.register(server, publisher)
    completion.register(server, mcp)
    hover.register(server, mcp)
    for feature in (actions, navigation, rename, context):
        feature.register(server)

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        server.files_changed.connect(publisher.note_changes)
        server.setup_changed.connect(publisher.refresh)
        server.index_progressed.connect(publisher.note_indexing)
        server.index_progressed.connect(IndexProgress(server).update)
        settings.begin(params)

    @server.feature(types.INITIALIZED)
    def initialized(_params: types.InitializedParams) -> None:
        publisher.refresh()
        server.spawn(settings.pull())

    @server.feature(types.SHUTDOWN)
    def shutdown(_params: None) -> None:
        nonlocal exit_code
        exit_code = 0

    try:
        server.start_io(cast(BinaryIO, ReadAhead(server.protocol.cancelled)))
    finally:
        publisher.close()
        server.files.index.close()
        server.setup.servers.close()
    return exit_code
