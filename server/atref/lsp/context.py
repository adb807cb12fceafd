"""What the context costs: inlay hints, the code lens, and the requests behind the tree."""

from typing import Any

from lsprotocol import types

from atref.claude.project import Project
from atref.features.context_tree import Node, context_tree, skipped_nodes
from atref.features.hints import launch_total, token_hints
from atref.files.paths import is_within, shorten
from atref.lsp.server import Server
from atref.model.context import context_of
from atref.model.documents import PromptDocument, TextDocument
from atref.model.snapshot import Snapshot
from atref.syntax.mentions import spell_mention
from atref.syntax.quoting import visible


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
    async def inlay_hints(params: types.InlayHintParams) -> list[types.InlayHint] | None:
        opened = server.open(params.text_document.uri)
        if not opened or not isinstance(opened.document, TextDocument):
            return None
        start, end = map(opened.positions.offset_of, (params.range.start, params.range.end))
        return [
            types.InlayHint(opened.positions.at(offset), label, padding_left=True)
            for offset, label in token_hints(opened.document, start, end)
        ]

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def code_lens(params: types.CodeLensParams) -> list[types.CodeLens] | None:
        opened = server.open(params.text_document.uri)
        title = opened and launch_total(opened.document)
        if not opened or not title:
            return None
        arguments = [params.text_document.uri]
        command = types.Command(title=title, command="atref.showContext", arguments=arguments)
        return [types.CodeLens(opened.positions.range(0, 0), command)]

    @server.feature("atref/context")
    async def context(params: Any) -> dict[str, Any]:
        snapshot, path = (
            server.files.snapshot(),
            server.addresses.path(getattr(params, "uri", "") or ""),
        )
        document = snapshot.document(path) if path else None
        project = document.project if document else _project(snapshot, path)
        prompt = document if isinstance(document, PromptDocument) else None
        tree = context_tree(snapshot, context_of(snapshot, project, prompt))
        return {
            "startDir": project.start,
            "tokens": tree[0].tokens,
            "skipped": len(skipped_nodes(tree)),
            "nodes": [_as_json(server, node) for node in tree],
        }

    @server.feature("atref/isBuffer")
    async def is_buffer(params: Any) -> bool:
        return server.open(params.uri) is not None

    @server.feature("atref/reference")
    async def reference(params: Any) -> dict[str, str] | None:
        path = server.addresses.path(params.uri)
        if not path:
            return None
        snapshot = server.files.snapshot()
        name = shorten(path, _project(snapshot, path).start, snapshot.setup.user.home)
        if lines := getattr(params, "lines", None):
            name += "#L" + "-".join(map(str, dict.fromkeys(lines)))
        return {"text": "@" + spell_mention(name + "/" * snapshot.disk.is_folder(path))}


def _project(snapshot: Snapshot, path: str | None) -> Project:
    """That of the workspace folder that holds a path, or else of the first."""
    folders = snapshot.setup.folders or [snapshot.setup.working_folder]
    holding = [folder for folder in folders if path and is_within(path, folder)]
    return snapshot.projects.of_folder(max(holding, key=len, default=folders[0]))


def _as_json(server: Server, node: Node) -> dict[str, Any]:
    return {
        "label": visible(node.label),
        "description": visible(node.description),
        "state": node.state,
        "tokens": node.tokens,
        "uri": node.path and server.addresses.uri(node.path),
        "line": node.line,
        "children": [_as_json(server, child) for child in node.children],
    }
