"""textDocument/codeAction."""

from collections.abc import Iterator

from lsprotocol import types

from atref.features.navigation import link_at
from atref.lsp.diagnostics import as_diagnostic
from atref.lsp.mcp_servers import APPROVE_COMMAND
from atref.lsp.server import Opened, Server
from atref.model.documents import PromptDocument
from atref.model.outcome import Unlisted
from atref.resources.types import Status
from atref.rules.check import check
from atref.rules.finding import Finding, Fix
from atref.rules.fix_all import fix_all
from atref.rules.silencing import silencing_fixes
from atref.syntax.edits import difference
from atref.syntax.quoting import code, counted

_QUICK_FIX = types.CodeActionKind.QuickFix.value
_FIX_ALL = f"{types.CodeActionKind.SourceFixAll.value}.atref"
_MAX_FINDINGS = 20


def register(server: Server) -> None:
    @server.feature(
        types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([_QUICK_FIX, _FIX_ALL])
    )
    async def code_action(params: types.CodeActionParams) -> list[types.CodeAction] | None:
        opened, only = server.open(params.text_document.uri), params.context.only
        if not opened:
            return None
        span = params.range
        start, end = map(opened.positions.offset_of, (span.start, span.end))
        findings = check(opened.snapshot, opened.document)
        here = [each for each in findings if each.start <= end and start <= each.end]
        actions: list[types.CodeAction] = []
        if _is_wanted(_QUICK_FIX, only):
            actions += _quick_fixes(server, opened, here[:_MAX_FINDINGS])
            actions += _approval(opened, start)
        # Editors ask at every move of the cursor, and fixing everything is not cheap.
        if _is_wanted(_FIX_ALL, only) and (findings if only else here):
            actions += _fix_all(server, opened)
        return actions


def _is_wanted(kind: str, only: object) -> bool:
    prefixes = (
        [getattr(each, "value", each) for each in only] if isinstance(only, list | tuple) else []
    )
    return not prefixes or any(f"{kind}.".startswith(f"{prefix}.") for prefix in prefixes)


def _quick_fixes(
    server: Server, opened: Opened, findings: list[Finding]
) -> Iterator[types.CodeAction]:
    snapshot, document, positions = opened
    sources = snapshot.projects.options(document.path, document.kind)
    mends = [(each, fix) for each in findings for fix in each.fixes(server.files.find)]
    hushes = {fix: each for each in findings for fix in silencing_fixes(document, sources, each)}
    for finding, fix in [*mends, *((finding, fix) for fix, finding in hushes.items())]:
        if edit := _workspace_edit(server, opened, fix):
            yield types.CodeAction(
                title=fix.title,
                kind=_QUICK_FIX,
                diagnostics=[as_diagnostic(finding, positions)],
                is_preferred=fix.is_safe or None,
                edit=edit,
            )


def _fix_all(server: Server, opened: Opened) -> Iterator[types.CodeAction]:
    fixed = fix_all(server.setup, server.files.overlay(), opened.document)
    if fixed.fixes:
        title = f"Apply {counted(fixed.fixes, 'safe fix')} (adds ~{counted(fixed.tokens, 'token')})"
        fix = Fix(title, (difference(opened.document.text, fixed.text),))
        yield types.CodeAction(title, _FIX_ALL, edit=_workspace_edit(server, opened, fix))


def _approval(opened: Opened, offset: int) -> Iterator[types.CodeAction]:
    document = opened.document
    link = link_at(document, offset) if isinstance(document, PromptDocument) else None
    outcome = link and link.outcome
    if isinstance(outcome, Unlisted) and outcome.listing.status is Status.NOT_APPROVED:
        title = f"Review and approve the MCP server {code(outcome.server.name)}"
        arguments = [document.project.start, outcome.server.name]
        command = types.Command(title=title, command=APPROVE_COMMAND, arguments=arguments)
        yield types.CodeAction(title, _QUICK_FIX, command=command)


def _workspace_edit(server: Server, opened: Opened, fix: Fix) -> types.WorkspaceEdit | None:
    """None if the fix needs a new file and the editor cannot make one."""
    path = fix.path or opened.document.path
    uri, text = server.addresses.uri(path), opened.snapshot.disk.text(path)
    positions = server.positions(text or "") if fix.path else opened.positions
    edits = [positions.edit(edit) for edit in fix.edits]
    if text is not None:
        return types.WorkspaceEdit(changes={uri: edits})
    if "create" not in (server.supports("workspace.workspace_edit.resource_operations") or ()):
        return None
    created = types.CreateFile(uri, options=types.CreateFileOptions(ignore_if_exists=True))
    identifier = types.OptionalVersionedTextDocumentIdentifier(uri)
    return types.WorkspaceEdit(
        document_changes=[created, types.TextDocumentEdit(identifier, edits)]
    )
