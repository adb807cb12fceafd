"""Renaming a file, from the editor's file tree or from a reference to it."""

import os

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from atref.features.moves import Moves
from atref.features.navigation import link_at
from atref.features.rename import destination, plan_moves
from atref.files.paths import is_within
from atref.lsp.edits import Change, buffers_showing, can, workspace_edit
from atref.lsp.searching import search
from atref.lsp.server import Opened, Server
from atref.model.documents import TextDocument
from atref.syntax.edits import apply_edits
from atref.syntax.quoting import code, counted
from atref.syntax.reference import Form, Reference

_ANY_FILE = types.FileOperationFilter(types.FileOperationPattern("**"), scheme="file")
_GO_AHEAD = "Rename anyway"


def register(server: Server) -> None:
    offered: tuple[Moves, list[Change]] = {}, []
    """By the last rename from a reference. The user may have discarded it."""

    @server.feature(
        types.WORKSPACE_WILL_RENAME_FILES, types.FileOperationRegistrationOptions([_ANY_FILE])
    )
    async def will_rename(params: types.RenameFilesParams) -> types.WorkspaceEdit | None:
        path_of = server.addresses.path
        pairs = [(path_of(each.old_uri), path_of(each.new_uri)) for each in params.files]
        moves = {old: new for old, new in pairs if old and new}
        # An editor also announces the move that ends such a rename, after making its edits.
        if moves == offered[0] and any(_is_applied(server, each) for each in offered[1]):
            return None
        changes = await _changes(server, moves) if moves else []
        if warning := _warning(changes):
            # No editor lets a server stop this move, and some wait only a moment for the answer.
            server.tell(f"{warning} Choose another name.")
        return workspace_edit(server, changes) if changes else None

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
        nonlocal offered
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
        changes = await _changes(server, {old: new})
        if warning := _warning(changes):
            can_ask = server.supports("window.show_message") is not None
            if not can_ask or await server.ask(warning, _GO_AHEAD, "Cancel") != _GO_AHEAD:
                raise JsonRpcException(f"Not renamed. {warning}", types.LSPErrorCodes.RequestFailed)
            changes = [each._replace(doubts={}) for each in await _changes(server, {old: new})]
        offered = {old: new}, changes
        return workspace_edit(server, changes, after=[types.RenameFile(uri_of(old), uri_of(new))])


def _renamable(
    opened: Opened, position: types.Position
) -> tuple[TextDocument, Reference, str] | None:
    if isinstance(document := opened.document, TextDocument):
        link = link_at(document, opened.positions.offset_of(position))
        if link and link.target and link.reference.form is Form.PATH:
            return document, link.reference, link.target
    return None


def _obstacle(server: Server, old: str, new: str) -> str | None:
    if not can(server, types.ResourceOperationKind.Rename):
        return "This editor cannot rename files."
    # Where case does not count, a file may be renamed to what seems to be itself.
    if os.path.lexists(new) and not (old.lower() == new.lower() and os.path.samefile(old, new)):
        return f"{code(new)} exists already."
    return "A folder cannot move into itself." if is_within(new, old + os.sep) else None


async def _changes(server: Server, moves: Moves) -> list[Change]:
    followed = await search(server, lambda documents: list(plan_moves(documents, moves)))
    return [
        Change(path, document.text, version, edits, unloadable)
        for document, edits, unloadable in followed
        for path, version in buffers_showing(server, document.project.disk, document.path).items()
    ]


def _warning(changes: list[Change]) -> str | None:
    reasons = [reason for change in changes for reason in change.doubts.values()]
    if not reasons:
        return None
    return f"{counted(len(reasons), 'reference')} would no longer load. {reasons[0]}"


def _is_applied(server: Server, change: Change) -> bool:
    text = server.files.snapshot(seen_from=change.path).disk.text(change.path)
    return text == apply_edits(change.text, change.edits)
