"""Renaming a file, from the editor's file tree or from a reference to it."""

import os

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from atref.features.navigation import link_at
from atref.features.rename import Moves, destination, follow_moves
from atref.files.paths import is_within
from atref.lsp.server import Opened, Server
from atref.model.documents import TextDocument
from atref.model.snapshot import Snapshot
from atref.syntax.quoting import code
from atref.syntax.reference import Form, Reference

_ANY_FILE = types.FileOperationFilter(types.FileOperationPattern("**"), scheme="file")


def register(server: Server) -> None:
    # An editor announces the move that it makes for a rename, but the edits are made by then.
    followed: dict[str, str] = {}

    @server.feature(
        types.WORKSPACE_WILL_RENAME_FILES, types.FileOperationRegistrationOptions([_ANY_FILE])
    )
    async def will_rename(params: types.RenameFilesParams) -> types.WorkspaceEdit | None:
        path_of = server.addresses.path
        pairs = [(path_of(each.old_uri), path_of(each.new_uri)) for each in params.files]
        moves = {old: new for old, new in pairs if old and new and followed.pop(old, "") != new}
        changes = _changes(server, server.files.snapshot(), moves) if moves else {}
        return types.WorkspaceEdit(changes=changes) if changes else None

    @server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
    async def prepare(params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder | None:
        opened = server.open(params.text_document.uri)
        found = opened and _renamable(opened, params.position)
        if not opened or not found:
            return None
        reference = found[1]
        span = opened.positions.range(reference.start, reference.end)
        return types.PrepareRenamePlaceholder(span, reference.name)

    @server.feature(types.TEXT_DOCUMENT_RENAME)
    async def rename(params: types.RenameParams) -> types.WorkspaceEdit | None:
        opened = server.open(params.text_document.uri)
        found = opened and _renamable(opened, params.position)
        if not opened or not found:
            return None
        document, _, old = found
        new, uri_of = destination(document, params.new_name), server.addresses.uri
        if new == old:
            return None
        if obstacle := _obstacle(server, old, new):
            raise JsonRpcException(obstacle, types.LSPErrorCodes.RequestFailed)
        followed[old] = new
        edits = [
            types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(uri), edits)
            for uri, edits in _changes(server, opened.snapshot, {old: new}).items()
        ]
        move = types.RenameFile(uri_of(old), uri_of(new))
        return types.WorkspaceEdit(document_changes=[*edits, move])


def _renamable(
    opened: Opened, position: types.Position
) -> tuple[TextDocument, Reference, str] | None:
    if isinstance(document := opened.document, TextDocument):
        link = link_at(document, opened.positions.offset_of(position))
        if link and link.target and link.reference.form is Form.PATH:
            return document, link.reference, link.target
    return None


def _obstacle(server: Server, old: str, new: str) -> str | None:
    if "rename" not in (server.supports("workspace.workspace_edit.resource_operations") or ()):
        return "This editor cannot rename files."
    # Where case does not count, a file may be renamed to what seems to be itself.
    if os.path.lexists(new) and not (old.lower() == new.lower() and os.path.samefile(old, new)):
        return f"{code(new)} exists already."
    return "A folder cannot move into itself." if is_within(new, old + os.sep) else None


def _changes(server: Server, snapshot: Snapshot, moves: Moves) -> dict[str, list[types.TextEdit]]:
    return {
        server.addresses.uri(document.path): list(map(server.positions(document.text).edit, edits))
        for document, edits in follow_moves(server.files.documents(snapshot), moves)
    }
