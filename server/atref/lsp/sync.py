"""Follows what the editor opens, edits and closes."""

import os

from lsprotocol import types

from atref.features.workspace import Buffer
from atref.lsp.diagnostics import DEBOUNCE_SECONDS, Publisher
from atref.lsp.server import Server
from atref.syntax.edits import difference

# An input method commits a few characters at once.
_MAX_KEYSTROKE = 4


def register(server: Server, publisher: Publisher) -> None:
    buffers = server.files.buffers

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        if path := server.addresses.path(params.text_document.uri):
            server.addresses.opened[path] = params.text_document.uri
            buffers[path] = Buffer(params.text_document.text, is_saved=os.path.isfile(path))
            publisher.edited(path, delay=0)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        path = server.addresses.path(params.text_document.uri)
        if path in buffers and params.content_changes:
            old, new = buffers[path].text, params.content_changes[-1].text
            buffers[path] = Buffer(new, is_saved=False)
            publisher.edited(path, DEBOUNCE_SECONDS, _cursor_after_keystroke(old, new))

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        path = server.addresses.path(params.text_document.uri)
        if path in buffers:
            buffers[path] = buffers[path]._replace(is_saved=True)
            publisher.note_changes({path})
            publisher.edited(path, delay=0)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        path = server.addresses.path(params.text_document.uri)
        if path in buffers:
            del buffers[path]
            publisher.refresh()


def _cursor_after_keystroke(old: str, new: str) -> int | None:
    edit = difference(old, new)
    is_small = 0 < max(edit.end - edit.start, len(edit.text)) <= _MAX_KEYSTROKE
    return edit.start + len(edit.text) if is_small else None
