"""textDocument/completion."""

from functools import partial

from lsprotocol import types

from atref.features.completion import Completions, complete
from atref.features.suggestion import Suggestion, SuggestionKind
from atref.lsp.addresses import Positions
from atref.lsp.mcp_servers import McpServers
from atref.lsp.protocol import latest_only
from atref.lsp.server import Server
from atref.model.documents import TextDocument
from atref.syntax.edits import Edit
from atref.syntax.quoting import visible

_TRIGGERS = [*'@＠/.-_:"$\\ ']
_SERVER_WAIT_SECONDS = 5
_MAX_SOURCE = 60
_ESCAPES = str.maketrans({sign: f"\\{sign}" for sign in "\\$}"})
_KINDS = {
    SuggestionKind.FILE: types.CompletionItemKind.File,
    SuggestionKind.FOLDER: types.CompletionItemKind.Folder,
    SuggestionKind.AGENT: types.CompletionItemKind.Class,
    SuggestionKind.SESSION: types.CompletionItemKind.Event,
    SuggestionKind.SERVER: types.CompletionItemKind.Module,
    SuggestionKind.RESOURCE: types.CompletionItemKind.Reference,
    SuggestionKind.STATE: types.CompletionItemKind.Event,
}


def register(server: Server, mcp: McpServers) -> None:
    @server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(_TRIGGERS))
    @latest_only
    async def completion(params: types.CompletionParams) -> types.CompletionList | None:
        opened = server.open(params.text_document.uri)
        if not opened:
            return None
        snapshot, document, positions = opened
        cursor = positions.offset_of(params.position)
        completes_links = server.has_extension("completesLinks")
        ask = partial(complete, server.own_workspace, snapshot, document, cursor, completes_links)
        found = ask()
        if found and found.server and isinstance(document, TextDocument):
            await mcp.reach(document, found.server, _SERVER_WAIT_SECONDS)
            if any(item.kind is SuggestionKind.STATE for item in found.suggestions):
                found = ask()
        if found is None:
            return None
        query = document.text[found.start : cursor]
        has_snippets = server.supports("text_document.completion.completion_item.snippet_support")
        items = [
            _item(found, suggestion, rank, query, positions, has_snippets)
            for rank, suggestion in enumerate(found.suggestions)
        ]
        return types.CompletionList(is_incomplete=True, items=items)


def _item(
    found: Completions,
    suggestion: Suggestion,
    rank: int,
    query: str,
    positions: Positions,
    has_snippets: bool,
) -> types.CompletionItem:
    main, lead = _split(suggestion.edit, found.start, positions.text)
    # Enter in VS Code passes over an item that would change no text, unless it is a snippet.
    is_snippet = has_snippets and bool(suggestion.behind_cursor or suggestion.command)
    if is_snippet:
        cursor = len(main.text) - suggestion.behind_cursor
        before, behind = main.text[:cursor], main.text[cursor:]
        main = main._replace(text=f"{before.translate(_ESCAPES)}$0{behind.translate(_ESCAPES)}")
    problem = suggestion.problem and f"Will not load: {suggestion.problem}"
    label = visible(suggestion.label)
    source = visible(suggestion.source[:_MAX_SOURCE])
    if problem:
        note, detail = "will not load", problem
    elif suggestion.is_sensitive:
        note, detail = "may hold secrets", "May hold secrets, which Claude would be sent."
    elif suggestion.kind is SuggestionKind.STATE:
        note, detail = source, visible(suggestion.source)
    else:
        note = detail = source
    command, *arguments = suggestion.command or ("",)
    return types.CompletionItem(
        label=label,
        kind=_KINDS[suggestion.kind],
        label_details=types.CompletionItemLabelDetails(description=note),
        detail=detail,
        documentation=visible(" ".join(suggestion.about.split())) or None,
        tags=[types.CompletionItemTag.Deprecated] if problem else None,
        sort_text=f"{rank:04}",
        # Editors filter and rank by this, and would otherwise undo the fuzzy search.
        filter_text=f"{query} {suggestion.label}",
        insert_text_format=types.InsertTextFormat.Snippet if is_snippet else None,
        text_edit=positions.edit(main),
        additional_text_edits=[positions.edit(lead)] if lead else None,
        command=types.Command(label, command, arguments=arguments) if command else None,
    )


def _split(edit: Edit, start: int, text: str) -> tuple[Edit, Edit | None]:
    """Split off the part of an edit before the query, where LSP wants the main edit to start."""
    if edit.start == start:
        return edit, None
    before, sign, after = edit.text.partition("@")
    main = Edit(start, edit.end, after)
    if text[edit.start : start] == before + sign:
        return main, None
    if text[start - 1] == sign:
        return main, Edit(edit.start, start - 1, before)
    return main, Edit(edit.start, start, before + sign)
